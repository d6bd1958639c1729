package spades

import (
	"fmt"
	"testing"

	"sdk.invalid/spades/internal/pb"
)

func TestCardsAgreeWithTheWire(t *testing.T) {
	for suit := Clubs; suit <= Spades; suit++ {
		for rank := 2; rank <= Ace; rank++ {
			card := NewCard(suit, rank)
			parsed, err := ParseCard(card.String())
			if err != nil || parsed.Suit() != suit || parsed.Rank() != rank {
				t.Errorf("%v reads back as %v, %v", card, parsed, err)
			}
			if name := pb.Card(card).String(); name != "CARD_"+card.String() {
				t.Errorf("%v is %s on the wire", card, name)
			}
		}
	}
}

func TestParsing(t *testing.T) {
	if got := fmt.Sprint(MustParseCards(" sa h10\r\nC2"), Card(0)); got != "[SA HT C2] Card(0)" {
		t.Errorf("got %s", got)
	}
	for _, text := range []string{"", "S", "AS", "S1", "SAA", "é"} {
		if card, err := ParseCard(text); err == nil {
			t.Errorf("%q was read as %v", text, card)
		}
	}
}

func TestTrickWinner(t *testing.T) {
	for trick, want := range map[string]int{
		"C5":          3,
		"C5 CK C9":    0,
		"C5 HA DA C4": 3,
		"HA S2 HK S3": 2,
		"S2 HA":       3,
	} {
		if got := TrickWinner(MustParseCards(trick), 3); got != want {
			t.Errorf("%s, led by West, goes to seat %d, want %d", trick, got, want)
		}
	}
}
