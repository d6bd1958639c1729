package spades

import (
	"fmt"
	"strings"
)

// A Suit is one of the four suits. Spades are trumps.
type Suit uint8

// The suits, in the order in which cards sort.
const (
	Clubs Suit = iota
	Diamonds
	Hearts
	Spades
)

// The ranks above the ten. The others are their own numbers, 2 to 10.
const (
	Jack = 11 + iota
	Queen
	King
	Ace
)

const (
	suitLetters = "CDHS"
	rankLetters = "23456789TJQKA"
)

// String returns the suit's letter: C, D, H or S.
func (s Suit) String() string {
	if s > Spades {
		return fmt.Sprintf("Suit(%d)", uint8(s))
	}
	return suitLetters[s : s+1]
}

// A Card's value is 16 * suit + rank, so cards sort by suit, then rank. Zero is no card.
type Card uint8

// NewCard returns the card of this suit and rank. It panics if there is none.
func NewCard(suit Suit, rank int) Card {
	if !isCard(suit, rank) {
		panic(fmt.Sprintf("no card has the suit %v and the rank %d; ranks are 2 to 14", suit, rank))
	}
	return Card(16*int(suit) + rank)
}

func isCard(suit Suit, rank int) bool { return suit <= Spades && 2 <= rank && rank <= Ace }

// ParseCard reads "SA" or "HT", in either letter case. It reads "H10" too.
func ParseCard(text string) (Card, error) {
	name := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), "10", "T", 1)
	if len(name) == 2 {
		suit, rank := strings.IndexByte(suitLetters, name[0]), strings.IndexByte(rankLetters, name[1])
		if suit >= 0 && rank >= 0 {
			return NewCard(Suit(suit), rank+2), nil
		}
	}
	return 0, fmt.Errorf("%q is not a card; write the suit first, as in SA, HT or C2", text)
}

// MustParseCards reads a list such as "C2 HT SA", for tests. It panics at a word that is no card.
func MustParseCards(text string) []Card {
	var cards []Card
	for name := range strings.FieldsSeq(text) {
		card, err := ParseCard(name)
		if err != nil {
			panic(err)
		}
		cards = append(cards, card)
	}
	return cards
}

// Suit returns the card's suit.
func (c Card) Suit() Suit { return Suit(c >> 4) }

// Rank returns 2 to 14, the ace.
func (c Card) Rank() int { return int(c & 15) }

// String writes the suit first: SA, HT, C2.
func (c Card) String() string {
	if !isCard(c.Suit(), c.Rank()) {
		return fmt.Sprintf("Card(%d)", uint8(c))
	}
	return c.Suit().String() + string(rankLetters[c.Rank()-2])
}

// TrickWinner returns the seat that is winning a full or partial trick led by leader.
func TrickWinner(trick []Card, leader int) int {
	best := 0
	for index, card := range trick {
		// Spades sort above every other suit, so a higher number wins if it follows or trumps.
		if card > trick[best] && (card.Suit() == trick[best].Suit() || card.Suit() == Spades) {
			best = index
		}
	}
	return (leader + best) % 4
}
