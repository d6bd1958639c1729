BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE bots (
	id INTEGER NOT NULL,
	owner_id INTEGER NOT NULL,
	name VARCHAR NOT NULL,
	name_key VARCHAR NOT NULL,
	kind VARCHAR(16) NOT NULL,
	token_hash VARCHAR,
	online BOOLEAN NOT NULL,
	created_at DOUBLE NOT NULL,
	CONSTRAINT pk_bots PRIMARY KEY (id),
	CONSTRAINT fk_bots_owner_id FOREIGN KEY(owner_id) REFERENCES owners (id),
	CONSTRAINT uq_bots_name_key UNIQUE (name_key),
	CONSTRAINT uq_bots_token_hash UNIQUE (token_hash)
);
INSERT INTO "bots" VALUES(1,1,'random','random','sample',NULL,0,1.79818980246270704271e+09);
INSERT INTO "bots" VALUES(2,1,'mason','mason','sample',NULL,0,1.79818980249186468126e+09);
INSERT INTO "bots" VALUES(3,1,'charlie','charlie','sample',NULL,0,1.7981898025055890084e+09);
INSERT INTO "bots" VALUES(4,2,'adabot','adabot','hosted',NULL,0,1.79818981443310832975e+09);
INSERT INTO "bots" VALUES(5,3,'bobbot','bobbot','hosted',NULL,0,1.79818981473118591311e+09);
INSERT INTO "bots" VALUES(6,2,'far','far','remote','17b8cafd693cbe7c3586b7bae82f37cb436ca5aca873d91bd5bbbd0f1322792a',0,1.79818992769027304655e+09);
CREATE TABLE logins (
	cookie_hash VARCHAR NOT NULL,
	owner_id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	CONSTRAINT pk_logins PRIMARY KEY (cookie_hash),
	CONSTRAINT fk_logins_owner_id FOREIGN KEY(owner_id) REFERENCES owners (id)
);
CREATE TABLE matches (
	id INTEGER NOT NULL,
	season_id INTEGER NOT NULL,
	first_id INTEGER NOT NULL,
	second_id INTEGER NOT NULL,
	kind VARCHAR(16) NOT NULL,
	rated BOOLEAN NOT NULL,
	challenger_id INTEGER,
	games INTEGER NOT NULL,
	"key" VARCHAR NOT NULL,
	key_hash VARCHAR NOT NULL,
	state VARCHAR(16) NOT NULL,
	attempts INTEGER NOT NULL,
	note VARCHAR NOT NULL,
	created_at DOUBLE NOT NULL,
	started_at DOUBLE,
	finished_at DOUBLE,
	first_wins INTEGER NOT NULL,
	second_wins INTEGER NOT NULL,
	pair_counts JSON,
	stored_bytes INTEGER NOT NULL,
	CONSTRAINT pk_matches PRIMARY KEY (id),
	CONSTRAINT fk_matches_challenger_id FOREIGN KEY(challenger_id) REFERENCES owners (id),
	CONSTRAINT fk_matches_first_id FOREIGN KEY(first_id) REFERENCES versions (id),
	CONSTRAINT fk_matches_season_id FOREIGN KEY(season_id) REFERENCES seasons (id),
	CONSTRAINT fk_matches_second_id FOREIGN KEY(second_id) REFERENCES versions (id)
);
INSERT INTO "matches" VALUES(1,1,4,2,'ladder',1,NULL,2,'7a7c9736dd5c9bf4cb20eb17f6404a12942b3bae209e799abb86b5fd537ff5e8','384e288b8e1abc36356f65d42c9c9704c33ad3882b0572314709b25f38074507','done',1,'',1.79818982426860618593e+09,1.79818982430611181257e+09,1.79818983339612364774e+09,1,1,'[0, 0, 1, 0, 0]',1354);
INSERT INTO "matches" VALUES(2,1,5,2,'ladder',1,NULL,2,'7b884b8ff3f2aa7782357c703e5d6b1d4a98c881a98aedcbb80a273428c16229','db5f393f6dfe6fecfbdebc7cd76cb0552fe5f63aeabd39be50c1d5c746bb0857','done',1,'',1.79818982493408513066e+09,1.79818983356092166898e+09,1.79818984246283435817e+09,1,1,'[0, 0, 1, 0, 0]',1371);
INSERT INTO "matches" VALUES(3,1,4,2,'ladder',1,NULL,2,'24f21aea73c2aefbab64bb18e8d78e4e69f2d4165a14b6b2814109b91068dfe4','83609003c711b172227573076df3112248cdf7c6bb7a361d51df73484d8d22f0','void',0,'adabot v1 was benched.',1.79818983424475741387e+09,NULL,1.79818984304683089255e+09,0,0,NULL,0);
INSERT INTO "matches" VALUES(4,1,4,5,'final',0,NULL,2,'f6010d20c2d905eed65b46beb83c6c9a78c64bf89d8c6f8f22931e1a04992c02','d93e7914920fb96d78846711d09b63ccefc4bcfca70e032b866c0e9a31c15e0f','done',1,'',1.79818984371038532261e+09,1.79818984590363669393e+09,1.79818985564378905298e+09,1,1,'[0, 0, 1, 0, 0]',1201);
INSERT INTO "matches" VALUES(5,2,4,2,'ladder',1,NULL,2,'a576aee8616eb3f24684498ab127deee05be6fbbe86b06038ce9b61199ff895c','f91571c486d362d2c130573863fcbb67423f5ea14a67cbecd1e2ff189feabb69','done',1,'',1.79818985696652579309e+09,1.79818985701904296868e+09,1.79818986617391848564e+09,0,2,'[1, 0, 0, 0, 0]',1407);
INSERT INTO "matches" VALUES(6,2,5,2,'ladder',1,NULL,2,'00e5595b10a7d968e703d90f68d25850f2ee7590ffa80fdbbfd549cf3a07dfca','664af6fea15605b02cf0bf4244e083286c46de6ae56143d68eb56cb8a14eb1b6','running',1,'',1.79818985769333481786e+09,1.7981898663412110806e+09,NULL,0,0,NULL,0);
CREATE TABLE owners (
	id INTEGER NOT NULL,
	name VARCHAR NOT NULL,
	name_key VARCHAR NOT NULL,
	token_hash VARCHAR,
	created_at DOUBLE NOT NULL,
	CONSTRAINT pk_owners PRIMARY KEY (id),
	CONSTRAINT uq_owners_name_key UNIQUE (name_key),
	CONSTRAINT uq_owners_token_hash UNIQUE (token_hash)
);
INSERT INTO "owners" VALUES(1,'house','house',NULL,1.79818980243309926988e+09);
INSERT INTO "owners" VALUES(2,'ada','ada','53064c75d1979dfafd6d659a4c04519f7109450ae3a10ff70fd4878324096287',1.79818981386696171765e+09);
INSERT INTO "owners" VALUES(3,'bob','bob',NULL,1.79818981389894270899e+09);
CREATE TABLE pairings (
	first_id INTEGER NOT NULL,
	second_id INTEGER NOT NULL,
	scored_0 INTEGER NOT NULL,
	scored_1 INTEGER NOT NULL,
	scored_2 INTEGER NOT NULL,
	scored_3 INTEGER NOT NULL,
	scored_4 INTEGER NOT NULL,
	CONSTRAINT pk_pairings PRIMARY KEY (first_id, second_id),
	CONSTRAINT fk_pairings_first_id FOREIGN KEY(first_id) REFERENCES versions (id),
	CONSTRAINT fk_pairings_second_id FOREIGN KEY(second_id) REFERENCES versions (id)
);
INSERT INTO "pairings" VALUES(2,4,0,0,0,0,1);
CREATE TABLE rating_points (
	version_id INTEGER NOT NULL,
	games INTEGER NOT NULL,
	rating DOUBLE NOT NULL,
	low DOUBLE NOT NULL,
	high DOUBLE NOT NULL,
	created_at DOUBLE NOT NULL,
	CONSTRAINT pk_rating_points PRIMARY KEY (version_id, games),
	CONSTRAINT fk_rating_points_version_id FOREIGN KEY(version_id) REFERENCES versions (id)
);
INSERT INTO "rating_points" VALUES(2,2,1000.0,1000.0,1000.0,1.79818986637473607068e+09);
INSERT INTO "rating_points" VALUES(4,2,809.151498112135,1.07394045419513645351e+02,1.26312565799357525971e+03,1.79818986637473750113e+09);
CREATE TABLE seasons (
	id INTEGER NOT NULL,
	name VARCHAR NOT NULL,
	started_at DOUBLE NOT NULL,
	paused BOOLEAN NOT NULL,
	entries_close_at DOUBLE,
	final_started_at DOUBLE,
	archived_at DOUBLE,
	standings JSON,
	CONSTRAINT pk_seasons PRIMARY KEY (id)
);
INSERT INTO "seasons" VALUES(1,'Autumn',1.7981898024351780415e+09,0,1.79818984368687152862e+09,1.79818984368687152862e+09,1.79818985673540258406e+09,'{"bots": [{"id": 1, "name": "random", "version": 1, "owner": "house", "rating": 1000.0, "low": 0.0, "high": 2000.0, "games": 0, "provisional": true, "kind": "sample", "state": "benched"}, {"id": 2, "name": "mason", "version": 1, "owner": "house", "rating": 1000.0, "low": 1000.0, "high": 1000.0, "games": 4, "provisional": false, "kind": "sample", "state": "active"}, {"id": 3, "name": "charlie", "version": 1, "owner": "house", "rating": 1000.0, "low": 0.0, "high": 2000.0, "games": 0, "provisional": true, "kind": "sample", "state": "benched"}, {"id": 4, "name": "adabot", "version": 1, "owner": "ada", "rating": 1000.0, "low": 679.0, "high": 1321.0, "games": 2, "provisional": true, "kind": "hosted", "state": "active"}, {"id": 5, "name": "bobbot", "version": 1, "owner": "bob", "rating": 1000.0, "low": 679.0, "high": 1321.0, "games": 2, "provisional": true, "kind": "hosted", "state": "active"}], "final": [{"id": 4, "name": "adabot", "version": 1, "owner": "ada", "points": 1.0, "wins": 1, "games": 2, "withdrawn": false}, {"id": 5, "name": "bobbot", "version": 1, "owner": "bob", "points": 1.0, "wins": 1, "games": 2, "withdrawn": false}]}');
INSERT INTO "seasons" VALUES(2,'',1.79818985682410693166e+09,0,NULL,NULL,NULL,NULL);
CREATE TABLE upload_attempts (
	id INTEGER NOT NULL,
	owner_id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	CONSTRAINT pk_upload_attempts PRIMARY KEY (id),
	CONSTRAINT fk_upload_attempts_owner_id FOREIGN KEY(owner_id) REFERENCES owners (id)
);
INSERT INTO "upload_attempts" VALUES(1,2,1.79818981429791402816e+09);
INSERT INTO "upload_attempts" VALUES(2,3,1.79818981466018462181e+09);
INSERT INTO "upload_attempts" VALUES(3,2,1.79818992767106986051e+09);
CREATE TABLE versions (
	id INTEGER NOT NULL,
	bot_id INTEGER NOT NULL,
	number INTEGER NOT NULL,
	content_hash VARCHAR NOT NULL,
	size INTEGER NOT NULL,
	state VARCHAR(16) NOT NULL,
	reason VARCHAR NOT NULL,
	created_at DOUBLE NOT NULL,
	rating DOUBLE,
	low DOUBLE,
	high DOUBLE,
	provisional BOOLEAN NOT NULL,
	games INTEGER NOT NULL,
	scouting JSON,
	seconds_per_game DOUBLE,
	forfeit_streak INTEGER NOT NULL,
	CONSTRAINT pk_versions PRIMARY KEY (id),
	CONSTRAINT fk_versions_bot_id FOREIGN KEY(bot_id) REFERENCES bots (id),
	CONSTRAINT uq_versions_bot_id_number UNIQUE (bot_id, number)
);
INSERT INTO "versions" VALUES(1,1,1,'0c268fab9ec9ba98c9134b3ba60fd906253d0cf7f452a6db1075ce5726b6cabf',0,'benched','',1.79818980246499800679e+09,1000.0,0.0,2000.0,1,0,NULL,NULL,0);
INSERT INTO "versions" VALUES(2,2,1,'704bad4c3257313637f8b5006a3f12bef04644779f0e8bb68edde7c533a1a4cf',0,'active','',1.79818980249266123774e+09,1000.0,1000.0,1000.0,0,2,'{"mason v1": {"counts": {"hands": 2, "contracts": 2, "sets": 0, "bags": 5, "nils_faced": 0, "nils_broken": 0, "bids": 3, "tricks_over": 4, "tricks_under": 1, "nils_tried": 1, "nils_made": 0, "blind_nils_tried": 0, "blind_nils_made": 0}, "think_buckets": [[78, 2], [84, 1], [86, 1], [91, 2], [92, 3], [93, 2], [94, 1], [95, 3], [97, 2], [98, 1], [99, 3], [100, 4], [101, 5], [102, 7], [103, 4], [104, 2], [105, 1], [106, 2], [108, 3], [109, 2], [110, 2], [111, 1], [113, 1], [115, 1]], "longest_us": 19404, "faults": {}}}',0.155281965,0);
INSERT INTO "versions" VALUES(3,3,1,'405e6e13ec7f1919126fb0b7c4da8618ad2ca78d94ca51398b0b27a6532ce2ef',0,'benched','',1.79818980250587868692e+09,1000.0,0.0,2000.0,1,0,NULL,NULL,0);
INSERT INTO "versions" VALUES(4,4,1,'e0548da4c82f159b97b08e22d717951cb804849cd704da2cb1fd3ea5e9375b0e',281,'active','',1.79818981444317293168e+09,809.151498112135,1.07394045419513645351e+02,1.26312565799357525971e+03,1,2,'{"adabot v1": {"counts": {"hands": 2, "contracts": 2, "sets": 2, "bags": 0, "nils_faced": 1, "nils_broken": 1, "bids": 4, "tricks_over": 0, "tricks_under": 4, "nils_tried": 0, "nils_made": 0, "blind_nils_tried": 0, "blind_nils_made": 0}, "think_buckets": [[72, 1], [76, 1], [78, 2], [83, 1], [84, 1], [85, 3], [86, 1], [87, 2], [88, 2], [89, 1], [90, 1], [91, 1], [92, 3], [93, 2], [94, 3], [95, 1], [98, 1], [99, 4], [100, 4], [101, 2], [102, 8], [103, 4], [105, 1], [106, 1], [107, 1], [108, 1], [110, 1], [111, 1], [113, 1]], "longest_us": 17305, "faults": {}}}',0.110660965,0);
INSERT INTO "versions" VALUES(5,5,1,'f5e79208fb1adf0b348e02c1230932d68c3a3e855c03f9cf6e9d4a50a60eb55c',281,'active','',1.79818981474463605884e+09,1000.0,0.0,2000.0,1,0,NULL,0.13568465,0);
INSERT INTO "versions" VALUES(6,6,1,'',0,'active','',1.79818992769129180906e+09,1000.0,0.0,2000.0,1,0,NULL,NULL,0);
CREATE INDEX ix_bots_owner_id ON bots (owner_id);
CREATE INDEX ix_logins_owner_id ON logins (owner_id);
CREATE INDEX ix_upload_attempts_owner_id ON upload_attempts (owner_id);
CREATE INDEX ix_versions_state ON versions (state);
CREATE INDEX ix_matches_first_id ON matches (first_id);
CREATE INDEX ix_matches_kind ON matches (kind);
CREATE INDEX ix_matches_second_id ON matches (second_id);
CREATE INDEX ix_matches_state_matches_id ON matches (state, id);
CREATE INDEX ix_pairings_second_id ON pairings (second_id);
COMMIT;
