use super::*;

fn cards(names: &str) -> Vec<Card> {
    names.split(' ').map(|name| name.parse().unwrap()).collect()
}

#[test]
fn wins_as_cheaply_as_possible() {
    let mut view = View::default();
    view.seat = 1;
    view.plays = cards("H9");
    view.legal_cards = cards("H2 HJ HA");
    assert_eq!(Starter.play(&view).to_string(), "HJ");
}
