// Package spades connects a Spades bot to the referee. Implement [Bot] and pass a function that
// makes one to [Run].
package spades

import (
	"fmt"
	"io"
	"os"
	"reflect"
)

// A Bot decides for one seat in one game. It may be made anew before any decision, so its
// fields are a cache and the view is the truth.
//
// The bots of a process are called one at a time. A panic in a call forfeits that game only.
type Bot interface {
	// Bid chooses from view.LegalBids; 0 is nil.
	Bid(view *View) int
	// Play chooses from view.LegalCards.
	Play(view *View) Card
}

// A BlindNilBidder is a [Bot] that may bid blind nil. No other bot is offered it.
type BlindNilBidder interface {
	Bot
	// BlindNil says whether to bid nil without seeing the cards.
	BlindNil(view *View) bool
}

const usage = `This is a Spades bot. The referee starts it and sets SPADES_ADDRESS.
In the folder with its bot.toml, try:

    referee match . mason

`

// Run plays for the referee at SPADES_ADDRESS, and returns when the referee ends the stream.
// It calls newBot for each seat of each game, on the clock, so load large things before Run.
//
// It exits the program with status 1 if the referee cannot be reached or goes away, and with
// status 2 if SPADES_ADDRESS is not set.
func Run[B Bot](newBot func() B) {
	address := os.Getenv("SPADES_ADDRESS")
	if address == "" {
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	}
	player := client{
		address:  address,
		token:    os.Getenv("SPADES_TOKEN"),
		newBot:   func() Bot { return newBot() },
		blindNil: mayBidBlindNil(newBot, os.Stderr),
		log:      os.Stderr,
	}
	if err := player.play(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// mayBidBlindNil goes by the bot's type, and makes a bot only if an interface hides that.
func mayBidBlindNil[B Bot](newBot func() B, log io.Writer) (able bool) {
	defer func() {
		if cause := recover(); cause != nil {
			report(log, cause)
			able = true // A later bot may have the method, and one without it declines.
		}
	}()
	var sample B
	if reflect.TypeFor[B]().Kind() == reflect.Interface {
		sample = newBot()
	}
	_, able = any(sample).(BlindNilBidder)
	return able
}
