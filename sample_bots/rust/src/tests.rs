use super::*;

fn cards(names: &str) -> Vec<Card> {
    names.split(' ').map(|name| name.parse().unwrap()).collect()
}

#[test]
fn bids_its_high_cards_and_long_spades() {
    let mut view = View::default();
    view.hand = cards("C2 C3 D6 D8 D9 H4 H5 HA S2 S3 S7 SK SA");
    view.legal_bids = (0..=13).collect();
    assert_eq!(Starter.bid(&view), 5);
}

#[test]
fn wins_cheaply_but_ducks_for_a_nil() {
    for (bid, card) in [(4, "HJ"), (0, "H4")] {
        let mut view = View::default();
        view.seat = 1;
        view.bids = [3, bid, 3, 2].map(Some);
        view.plays = cards("H9");
        view.legal_cards = cards("H2 H4 HJ HA");
        assert_eq!(Starter.play(&view).to_string(), card);
    }
}
