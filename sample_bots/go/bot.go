// A simple Spades bot. Change it, then see whether it got better with `referee match`.
package main

import (
	"fmt"
	"slices"
	"strconv"

	"sdk.invalid/spades"
)

// Starter plays one seat of one game.
type Starter struct{}

// BlindNil gambles only when far behind.
func (*Starter) BlindNil(view *spades.View) bool {
	return view.Score[1-view.Team()]-view.Score[view.Team()] >= 400
}

// Bid counts a trick for each ace and king, and for each spade after the third.
func (*Starter) Bid(view *spades.View) int {
	highCards, trumps := 0, 0
	for _, card := range view.Hand {
		if card.Rank() >= spades.King {
			highCards++
		}
		if card.Suit() == spades.Spades {
			trumps++
		}
	}
	view.Note = fmt.Sprintf("high cards: %d, spades: %d", highCards, trumps)
	tricks := highCards + max(0, trumps-3)
	if text, given := view.Options["boldness"]; given {
		boldness, err := strconv.Atoi(text)
		if err != nil {
			panic(fmt.Errorf("boldness must be an integer: %w", err))
		}
		tricks += boldness
	}
	return min(max(tricks, 1), slices.Max(view.LegalBids))
}

// Play leads an ace or any card. It wins as cheaply as possible, unless partner is winning.
func (*Starter) Play(view *spades.View) spades.Card {
	legal, trick := view.LegalCards, view.Trick()
	if len(trick) == 0 {
		for _, card := range legal {
			if card.Rank() == spades.Ace {
				return card
			}
		}
		return legal[view.Seed%uint32(len(legal))]
	}
	var winners []spades.Card
	for _, card := range legal {
		if spades.TrickWinner(append(trick, card), view.Leader) == view.Seat {
			winners = append(winners, card)
		}
	}
	if len(winners) == 0 || spades.TrickWinner(trick, view.Leader) == view.Partner() {
		return cheapest(legal)
	}
	return cheapest(winners)
}

// cheapest returns the lowest rank, keeping spades for last. Of equals, the first.
func cheapest(cards []spades.Card) spades.Card {
	cost := func(card spades.Card) int {
		if card.Suit() == spades.Spades {
			return spades.Ace + card.Rank()
		}
		return card.Rank()
	}
	return slices.MinFunc(cards, func(a, b spades.Card) int { return cost(a) - cost(b) })
}

func main() {
	spades.Run(func() *Starter { return &Starter{} })
}
