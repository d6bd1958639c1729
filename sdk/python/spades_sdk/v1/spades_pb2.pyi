from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Bidding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BIDDING_UNSPECIFIED: _ClassVar[Bidding]
    BIDDING_FREE: _ClassVar[Bidding]
    BIDDING_MIRROR: _ClassVar[Bidding]
    BIDDING_WHIZ: _ClassVar[Bidding]
    BIDDING_SUICIDE: _ClassVar[Bidding]

class FailedNilTricks(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAILED_NIL_TRICKS_UNSPECIFIED: _ClassVar[FailedNilTricks]
    FAILED_NIL_TRICKS_BAGS: _ClassVar[FailedNilTricks]
    FAILED_NIL_TRICKS_PARTNER: _ClassVar[FailedNilTricks]
    FAILED_NIL_TRICKS_IGNORED: _ClassVar[FailedNilTricks]

class DecisionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DECISION_KIND_UNSPECIFIED: _ClassVar[DecisionKind]
    DECISION_KIND_BLIND_NIL: _ClassVar[DecisionKind]
    DECISION_KIND_BID: _ClassVar[DecisionKind]
    DECISION_KIND_PLAY: _ClassVar[DecisionKind]

class GameEnd(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GAME_END_UNSPECIFIED: _ClassVar[GameEnd]
    GAME_END_TARGET: _ClassVar[GameEnd]
    GAME_END_FLOOR: _ClassVar[GameEnd]
    GAME_END_MAX_HANDS: _ClassVar[GameEnd]
    GAME_END_FORFEIT: _ClassVar[GameEnd]

class Card(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CARD_UNSPECIFIED: _ClassVar[Card]
    CARD_C2: _ClassVar[Card]
    CARD_C3: _ClassVar[Card]
    CARD_C4: _ClassVar[Card]
    CARD_C5: _ClassVar[Card]
    CARD_C6: _ClassVar[Card]
    CARD_C7: _ClassVar[Card]
    CARD_C8: _ClassVar[Card]
    CARD_C9: _ClassVar[Card]
    CARD_CT: _ClassVar[Card]
    CARD_CJ: _ClassVar[Card]
    CARD_CQ: _ClassVar[Card]
    CARD_CK: _ClassVar[Card]
    CARD_CA: _ClassVar[Card]
    CARD_D2: _ClassVar[Card]
    CARD_D3: _ClassVar[Card]
    CARD_D4: _ClassVar[Card]
    CARD_D5: _ClassVar[Card]
    CARD_D6: _ClassVar[Card]
    CARD_D7: _ClassVar[Card]
    CARD_D8: _ClassVar[Card]
    CARD_D9: _ClassVar[Card]
    CARD_DT: _ClassVar[Card]
    CARD_DJ: _ClassVar[Card]
    CARD_DQ: _ClassVar[Card]
    CARD_DK: _ClassVar[Card]
    CARD_DA: _ClassVar[Card]
    CARD_H2: _ClassVar[Card]
    CARD_H3: _ClassVar[Card]
    CARD_H4: _ClassVar[Card]
    CARD_H5: _ClassVar[Card]
    CARD_H6: _ClassVar[Card]
    CARD_H7: _ClassVar[Card]
    CARD_H8: _ClassVar[Card]
    CARD_H9: _ClassVar[Card]
    CARD_HT: _ClassVar[Card]
    CARD_HJ: _ClassVar[Card]
    CARD_HQ: _ClassVar[Card]
    CARD_HK: _ClassVar[Card]
    CARD_HA: _ClassVar[Card]
    CARD_S2: _ClassVar[Card]
    CARD_S3: _ClassVar[Card]
    CARD_S4: _ClassVar[Card]
    CARD_S5: _ClassVar[Card]
    CARD_S6: _ClassVar[Card]
    CARD_S7: _ClassVar[Card]
    CARD_S8: _ClassVar[Card]
    CARD_S9: _ClassVar[Card]
    CARD_ST: _ClassVar[Card]
    CARD_SJ: _ClassVar[Card]
    CARD_SQ: _ClassVar[Card]
    CARD_SK: _ClassVar[Card]
    CARD_SA: _ClassVar[Card]
BIDDING_UNSPECIFIED: Bidding
BIDDING_FREE: Bidding
BIDDING_MIRROR: Bidding
BIDDING_WHIZ: Bidding
BIDDING_SUICIDE: Bidding
FAILED_NIL_TRICKS_UNSPECIFIED: FailedNilTricks
FAILED_NIL_TRICKS_BAGS: FailedNilTricks
FAILED_NIL_TRICKS_PARTNER: FailedNilTricks
FAILED_NIL_TRICKS_IGNORED: FailedNilTricks
DECISION_KIND_UNSPECIFIED: DecisionKind
DECISION_KIND_BLIND_NIL: DecisionKind
DECISION_KIND_BID: DecisionKind
DECISION_KIND_PLAY: DecisionKind
GAME_END_UNSPECIFIED: GameEnd
GAME_END_TARGET: GameEnd
GAME_END_FLOOR: GameEnd
GAME_END_MAX_HANDS: GameEnd
GAME_END_FORFEIT: GameEnd
CARD_UNSPECIFIED: Card
CARD_C2: Card
CARD_C3: Card
CARD_C4: Card
CARD_C5: Card
CARD_C6: Card
CARD_C7: Card
CARD_C8: Card
CARD_C9: Card
CARD_CT: Card
CARD_CJ: Card
CARD_CQ: Card
CARD_CK: Card
CARD_CA: Card
CARD_D2: Card
CARD_D3: Card
CARD_D4: Card
CARD_D5: Card
CARD_D6: Card
CARD_D7: Card
CARD_D8: Card
CARD_D9: Card
CARD_DT: Card
CARD_DJ: Card
CARD_DQ: Card
CARD_DK: Card
CARD_DA: Card
CARD_H2: Card
CARD_H3: Card
CARD_H4: Card
CARD_H5: Card
CARD_H6: Card
CARD_H7: Card
CARD_H8: Card
CARD_H9: Card
CARD_HT: Card
CARD_HJ: Card
CARD_HQ: Card
CARD_HK: Card
CARD_HA: Card
CARD_S2: Card
CARD_S3: Card
CARD_S4: Card
CARD_S5: Card
CARD_S6: Card
CARD_S7: Card
CARD_S8: Card
CARD_S9: Card
CARD_ST: Card
CARD_SJ: Card
CARD_SQ: Card
CARD_SK: Card
CARD_SA: Card

class PlayRequest(_message.Message):
    __slots__ = ("hello", "reply")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    reply: Reply
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("welcome", "batch")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    batch: Batch
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., batch: _Optional[_Union[Batch, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("protocol_version", "token", "max_batch", "may_bid_blind_nil", "wants_results")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    MAX_BATCH_FIELD_NUMBER: _ClassVar[int]
    MAY_BID_BLIND_NIL_FIELD_NUMBER: _ClassVar[int]
    WANTS_RESULTS_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    token: str
    max_batch: int
    may_bid_blind_nil: bool
    wants_results: bool
    def __init__(self, protocol_version: _Optional[int] = ..., token: _Optional[str] = ..., max_batch: _Optional[int] = ..., may_bid_blind_nil: bool = ..., wants_results: bool = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("rules", "clock", "options", "reconnect")
    class OptionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    RULES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    RECONNECT_FIELD_NUMBER: _ClassVar[int]
    rules: Rules
    clock: Clock
    options: _containers.ScalarMap[str, str]
    reconnect: bool
    def __init__(self, rules: _Optional[_Union[Rules, _Mapping]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ..., options: _Optional[_Mapping[str, str]] = ..., reconnect: bool = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("target", "floor", "max_hands", "blind_nil", "blind_nil_min_deficit", "cap_team_bid", "forced_lead_breaks_spades", "failed_nil_tricks", "bag_limit", "bag_penalty", "min_team_bid", "ten_for_200", "bidding")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    FLOOR_FIELD_NUMBER: _ClassVar[int]
    MAX_HANDS_FIELD_NUMBER: _ClassVar[int]
    BLIND_NIL_FIELD_NUMBER: _ClassVar[int]
    BLIND_NIL_MIN_DEFICIT_FIELD_NUMBER: _ClassVar[int]
    CAP_TEAM_BID_FIELD_NUMBER: _ClassVar[int]
    FORCED_LEAD_BREAKS_SPADES_FIELD_NUMBER: _ClassVar[int]
    FAILED_NIL_TRICKS_FIELD_NUMBER: _ClassVar[int]
    BAG_LIMIT_FIELD_NUMBER: _ClassVar[int]
    BAG_PENALTY_FIELD_NUMBER: _ClassVar[int]
    MIN_TEAM_BID_FIELD_NUMBER: _ClassVar[int]
    TEN_FOR_200_FIELD_NUMBER: _ClassVar[int]
    BIDDING_FIELD_NUMBER: _ClassVar[int]
    target: int
    floor: int
    max_hands: int
    blind_nil: bool
    blind_nil_min_deficit: int
    cap_team_bid: bool
    forced_lead_breaks_spades: bool
    failed_nil_tricks: FailedNilTricks
    bag_limit: int
    bag_penalty: int
    min_team_bid: int
    ten_for_200: bool
    bidding: Bidding
    def __init__(self, target: _Optional[int] = ..., floor: _Optional[int] = ..., max_hands: _Optional[int] = ..., blind_nil: bool = ..., blind_nil_min_deficit: _Optional[int] = ..., cap_team_bid: bool = ..., forced_lead_breaks_spades: bool = ..., failed_nil_tricks: _Optional[_Union[FailedNilTricks, str]] = ..., bag_limit: _Optional[int] = ..., bag_penalty: _Optional[int] = ..., min_team_bid: _Optional[int] = ..., ten_for_200: bool = ..., bidding: _Optional[_Union[Bidding, str]] = ...) -> None: ...

class Clock(_message.Message):
    __slots__ = ("move_time_ms", "time_bank_ms")
    MOVE_TIME_MS_FIELD_NUMBER: _ClassVar[int]
    TIME_BANK_MS_FIELD_NUMBER: _ClassVar[int]
    move_time_ms: int
    time_bank_ms: int
    def __init__(self, move_time_ms: _Optional[int] = ..., time_bank_ms: _Optional[int] = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ("decisions", "hand_results", "game_results", "closed_tables")
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    HAND_RESULTS_FIELD_NUMBER: _ClassVar[int]
    GAME_RESULTS_FIELD_NUMBER: _ClassVar[int]
    CLOSED_TABLES_FIELD_NUMBER: _ClassVar[int]
    decisions: _containers.RepeatedCompositeFieldContainer[Decision]
    hand_results: _containers.RepeatedCompositeFieldContainer[HandResult]
    game_results: _containers.RepeatedCompositeFieldContainer[GameResult]
    closed_tables: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, decisions: _Optional[_Iterable[_Union[Decision, _Mapping]]] = ..., hand_results: _Optional[_Iterable[_Union[HandResult, _Mapping]]] = ..., game_results: _Optional[_Iterable[_Union[GameResult, _Mapping]]] = ..., closed_tables: _Optional[_Iterable[int]] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("id", "table", "kind", "seat", "dealer", "hand_number", "hand", "legal_bids", "legal_cards", "bids", "blind_nils", "plays", "leader", "tricks", "spades_broken", "score", "bags", "time_left_ms", "seed")
    ID_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DEALER_FIELD_NUMBER: _ClassVar[int]
    HAND_NUMBER_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    LEGAL_BIDS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_CARDS_FIELD_NUMBER: _ClassVar[int]
    BIDS_FIELD_NUMBER: _ClassVar[int]
    BLIND_NILS_FIELD_NUMBER: _ClassVar[int]
    PLAYS_FIELD_NUMBER: _ClassVar[int]
    LEADER_FIELD_NUMBER: _ClassVar[int]
    TRICKS_FIELD_NUMBER: _ClassVar[int]
    SPADES_BROKEN_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    BAGS_FIELD_NUMBER: _ClassVar[int]
    TIME_LEFT_MS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    id: int
    table: int
    kind: DecisionKind
    seat: int
    dealer: int
    hand_number: int
    hand: _containers.RepeatedScalarFieldContainer[Card]
    legal_bids: _containers.RepeatedScalarFieldContainer[int]
    legal_cards: _containers.RepeatedScalarFieldContainer[Card]
    bids: _containers.RepeatedScalarFieldContainer[int]
    blind_nils: _containers.RepeatedScalarFieldContainer[bool]
    plays: _containers.RepeatedScalarFieldContainer[Card]
    leader: int
    tricks: _containers.RepeatedScalarFieldContainer[int]
    spades_broken: bool
    score: _containers.RepeatedScalarFieldContainer[int]
    bags: _containers.RepeatedScalarFieldContainer[int]
    time_left_ms: int
    seed: int
    def __init__(self, id: _Optional[int] = ..., table: _Optional[int] = ..., kind: _Optional[_Union[DecisionKind, str]] = ..., seat: _Optional[int] = ..., dealer: _Optional[int] = ..., hand_number: _Optional[int] = ..., hand: _Optional[_Iterable[_Union[Card, str]]] = ..., legal_bids: _Optional[_Iterable[int]] = ..., legal_cards: _Optional[_Iterable[_Union[Card, str]]] = ..., bids: _Optional[_Iterable[int]] = ..., blind_nils: _Optional[_Iterable[bool]] = ..., plays: _Optional[_Iterable[_Union[Card, str]]] = ..., leader: _Optional[int] = ..., tricks: _Optional[_Iterable[int]] = ..., spades_broken: bool = ..., score: _Optional[_Iterable[int]] = ..., bags: _Optional[_Iterable[int]] = ..., time_left_ms: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("answers", "earlier_us")
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    EARLIER_US_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    earlier_us: int
    def __init__(self, answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ..., earlier_us: _Optional[int] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("id", "blind_nil", "bid", "card", "error", "note", "estimates")
    ID_FIELD_NUMBER: _ClassVar[int]
    BLIND_NIL_FIELD_NUMBER: _ClassVar[int]
    BID_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    id: int
    blind_nil: bool
    bid: int
    card: Card
    error: Error
    note: str
    estimates: _containers.RepeatedCompositeFieldContainer[Estimate]
    def __init__(self, id: _Optional[int] = ..., blind_nil: bool = ..., bid: _Optional[int] = ..., card: _Optional[_Union[Card, str]] = ..., error: _Optional[_Union[Error, _Mapping]] = ..., note: _Optional[str] = ..., estimates: _Optional[_Iterable[_Union[Estimate, _Mapping]]] = ...) -> None: ...

class Estimate(_message.Message):
    __slots__ = ("blind_nil", "bid", "card", "points", "win")
    BLIND_NIL_FIELD_NUMBER: _ClassVar[int]
    BID_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    WIN_FIELD_NUMBER: _ClassVar[int]
    blind_nil: bool
    bid: int
    card: Card
    points: float
    win: float
    def __init__(self, blind_nil: bool = ..., bid: _Optional[int] = ..., card: _Optional[_Union[Card, str]] = ..., points: _Optional[float] = ..., win: _Optional[float] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("message", "trace")
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    message: str
    trace: str
    def __init__(self, message: _Optional[str] = ..., trace: _Optional[str] = ...) -> None: ...

class HandResult(_message.Message):
    __slots__ = ("table", "seat", "dealer", "hand_number", "bids", "blind_nils", "plays", "tricks", "score", "bags")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DEALER_FIELD_NUMBER: _ClassVar[int]
    HAND_NUMBER_FIELD_NUMBER: _ClassVar[int]
    BIDS_FIELD_NUMBER: _ClassVar[int]
    BLIND_NILS_FIELD_NUMBER: _ClassVar[int]
    PLAYS_FIELD_NUMBER: _ClassVar[int]
    TRICKS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    BAGS_FIELD_NUMBER: _ClassVar[int]
    table: int
    seat: int
    dealer: int
    hand_number: int
    bids: _containers.RepeatedScalarFieldContainer[int]
    blind_nils: _containers.RepeatedScalarFieldContainer[bool]
    plays: _containers.RepeatedScalarFieldContainer[Card]
    tricks: _containers.RepeatedScalarFieldContainer[int]
    score: _containers.RepeatedScalarFieldContainer[int]
    bags: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, table: _Optional[int] = ..., seat: _Optional[int] = ..., dealer: _Optional[int] = ..., hand_number: _Optional[int] = ..., bids: _Optional[_Iterable[int]] = ..., blind_nils: _Optional[_Iterable[bool]] = ..., plays: _Optional[_Iterable[_Union[Card, str]]] = ..., tricks: _Optional[_Iterable[int]] = ..., score: _Optional[_Iterable[int]] = ..., bags: _Optional[_Iterable[int]] = ...) -> None: ...

class GameResult(_message.Message):
    __slots__ = ("table", "seat", "winner", "end", "score")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    table: int
    seat: int
    winner: int
    end: GameEnd
    score: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, table: _Optional[int] = ..., seat: _Optional[int] = ..., winner: _Optional[int] = ..., end: _Optional[_Union[GameEnd, str]] = ..., score: _Optional[_Iterable[int]] = ...) -> None: ...
