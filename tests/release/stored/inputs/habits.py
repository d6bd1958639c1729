from spades_sdk import Bot


class Noter(Bot):
    """Its notes hold what it was told, so that they change if the view does."""

    def blind_nil(self, view):
        return view.hand_number == 1 and view.seat < 2

    def bid(self, view):
        view.note(f"{view.options.get('word')} {view.seed} {view.score} {view.bags} {view.bids}")
        return view.rng.choice(view.legal_bids[:5])

    def play(self, view):
        if len(view.hand) == 7:
            view.note(f"{view.leader} {view.tricks} {view.blind_nils} {view.spades_broken}")
        if view.hand_number == 2 and view.seat == 0 and len(view.hand) == 5:
            return view.plays[0]  # Illegal.
        return view.rng.choice(view.legal_cards)
