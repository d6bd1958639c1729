// A simple Spades bot. Change it, then see whether it got better with `referee match`.
package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"sdk.invalid/spades"
)

var highCardPoints = map[int]int{spades.Ace: 4, spades.King: 3, spades.Queen: 1}

// Starter plays one seat of one game.
type Starter struct{}

// Bid counts a trick for four points, and three points for each spade after the second.
func (*Starter) Bid(view *spades.View) int {
	points, risk, trumps := 0, 0, 0
	for _, card := range view.Hand {
		points += highCardPoints[card.Rank()]
		risk += nilRisk(card)
		if card.Suit() == spades.Spades {
			trumps++
		}
	}
	points += 3 * max(0, trumps-2)
	view.Note = fmt.Sprintf("points: %d, nil risk: %d", points, risk)
	tricks := float64(points)/4 + option(view, "boldness", 0)
	if float64(risk) <= option(view, "max_nil_risk", 10) && view.Bids[view.Partner()] != 0 {
		return view.NearestBid(0)
	}
	return view.NearestBid(max(math.Floor(tricks), 1))
}

// Play ducks, covers partner's nil, leads an ace, or wins as cheaply as possible.
func (*Starter) Play(view *spades.View) spades.Card {
	legal, trick := slices.Clone(view.LegalCards), view.Trick()
	slices.SortFunc(legal, func(a, b spades.Card) int { return cost(a) - cost(b) })
	var winners, losers, aces []spades.Card
	for _, card := range legal {
		if spades.TrickWinner(append(trick, card), view.Leader) == view.Seat {
			winners = append(winners, card)
		} else {
			losers = append(losers, card)
		}
		if card.Rank() == spades.Ace {
			aces = append(aces, card)
		}
	}
	var choices []spades.Card // The best comes first.
	switch {
	case shouldDuck(view):
		choices = losers
		slices.Reverse(choices)
	case view.Bids[view.Partner()] == 0:
		choices = winners
		slices.Reverse(choices)
	case len(trick) == 0:
		choices = aces
	case spades.TrickWinner(trick, view.Leader) != view.Partner():
		choices = winners
	}
	if len(choices) == 0 {
		return legal[0]
	}
	return choices[0]
}

// shouldDuck is true for a nil, and for a team that has made its bid and has bags enough.
func shouldDuck(view *spades.View) bool {
	mine, partners := view.Bids[view.Seat], view.Bids[view.Partner()]
	extra := view.Tricks[view.Seat] + view.Tricks[view.Partner()] - mine - partners
	hasEnough := extra >= 0 && float64(view.Bags[view.Team()]+extra) >= option(view, "max_bags", 4)
	return mine == 0 || (partners != 0 && hasEnough)
}

// nilRisk counts high cards, and any spade.
func nilRisk(card spades.Card) int {
	if card.Suit() == spades.Spades {
		return max(2, card.Rank()-6)
	}
	return max(0, card.Rank()-10)
}

// cost makes spades dearest, then high ranks. The suit settles a tie.
func cost(card spades.Card) int {
	value := 4*card.Rank() + int(card.Suit())
	if card.Suit() == spades.Spades {
		return 100 + value
	}
	return value
}

func option(view *spades.View, name string, fallback float64) float64 {
	text, given := view.Options[name]
	if !given {
		return fallback
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Errorf("%s must be a number: %w", name, err))
	}
	return value
}

func main() {
	spades.Run(func() *Starter { return &Starter{} })
}
