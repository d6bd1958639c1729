"""The starter kits that ship with the referee, and new projects made from them."""
