package main

import (
	"testing"

	"sdk.invalid/spades"
)

func TestItWinsAsCheaplyAsPossible(t *testing.T) {
	view := spades.NewView()
	view.Seat = 1
	view.Plays = spades.MustParseCards("HT")
	view.LegalCards = spades.MustParseCards("H2 HQ HA")
	if card := new(Starter).Play(view); card.String() != "HQ" {
		t.Errorf("played %v, want HQ", card)
	}
}
