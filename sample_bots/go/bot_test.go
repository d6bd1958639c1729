package main

import (
	"testing"

	"sdk.invalid/spades"
)

func TestItBidsItsHighCardsAndLongSpades(t *testing.T) {
	view := spades.NewView()
	view.Hand = spades.MustParseCards("C2 C3 D6 D8 D9 H4 H5 HA S2 S3 S7 SK SA")
	view.LegalBids = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
	if bid := new(Starter).Bid(view); bid != 5 {
		t.Errorf("bid %d, want 5", bid)
	}
}

func TestItWinsCheaplyButDucksForANil(t *testing.T) {
	for bid, want := range map[int]string{4: "HJ", 0: "H4"} {
		view := spades.NewView()
		view.Seat = 1
		view.Bids = [4]int{3, bid, 3, 2}
		view.Plays = spades.MustParseCards("H9")
		view.LegalCards = spades.MustParseCards("H2 H4 HJ HA")
		if card := new(Starter).Play(view); card.String() != want {
			t.Errorf("after a bid of %d it played %v, want %s", bid, card, want)
		}
	}
}
