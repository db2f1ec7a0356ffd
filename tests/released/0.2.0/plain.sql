BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0015');
CREATE TABLE allowed_texts (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	text_hash VARCHAR NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_allowed_texts PRIMARY KEY (platform, community_id, text_hash), 
	CONSTRAINT fk_allowed_texts_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE audit_log (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DATETIME NOT NULL, 
	actor_id VARCHAR, 
	actor_name TEXT, 
	action VARCHAR NOT NULL, 
	case_id INTEGER, 
	channel_id VARCHAR, 
	detail TEXT, 
	CONSTRAINT fk_audit_log_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE cached_scores (
	scorer VARCHAR NOT NULL, 
	post_hash VARCHAR NOT NULL, 
	x FLOAT NOT NULL, 
	y FLOAT NOT NULL, 
	abusive BOOLEAN NOT NULL, 
	expires_at DATETIME NOT NULL, threat BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_cached_scores PRIMARY KEY (scorer, post_hash)
);
CREATE TABLE calibrations (
	scorer VARCHAR NOT NULL, 
	x FLOAT NOT NULL, 
	y FLOAT NOT NULL, 
	CONSTRAINT pk_calibrations PRIMARY KEY (scorer)
);
INSERT INTO "calibrations" VALUES('openai/loopback@b71c1abe',0.0,0.0);
CREATE TABLE cases (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	message_id VARCHAR NOT NULL, 
	home_channel_id VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	author_id VARCHAR, 
	author_name TEXT, 
	sent_at DATETIME NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	opened_at DATETIME NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	post_state VARCHAR(32) NOT NULL, 
	text TEXT, 
	reply_to_text TEXT, 
	link VARCHAR, 
	x FLOAT NOT NULL, 
	y FLOAT NOT NULL, 
	magnitude FLOAT NOT NULL, 
	abusive BOOLEAN NOT NULL, 
	model VARCHAR NOT NULL, 
	prompt_version VARCHAR NOT NULL, 
	rewrite_state VARCHAR(32) NOT NULL, 
	rewrite_attempt INTEGER NOT NULL, 
	rewriter VARCHAR, 
	rewrite_failure VARCHAR, 
	result TEXT, 
	rewrite_x FLOAT, 
	rewrite_y FLOAT, 
	calls INTEGER NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cost_usd FLOAT, 
	version INTEGER NOT NULL, 
	shown_version INTEGER NOT NULL, 
	card_channel_id VARCHAR, 
	card_id VARCHAR, 
	card_retry_at DATETIME, reply_to_author_id VARCHAR, origin VARCHAR(32) DEFAULT 'flag' NOT NULL, reported_at DATETIME, text_hash VARCHAR, decided_at DATETIME, dismiss_reason VARCHAR(32), decider_id VARCHAR, decider_name TEXT, reopened_at DATETIME, lapsed_at DATETIME, suggestion_state VARCHAR(32), suggestion_text TEXT, suggested_at DATETIME, is_nudge BOOLEAN DEFAULT '0' NOT NULL, appeal_state VARCHAR(32), appealed_at DATETIME, owes_appeal_outcome BOOLEAN DEFAULT '0' NOT NULL, direct_channel_id VARCHAR, direct_id VARCHAR, direct_version INTEGER DEFAULT '0' NOT NULL, is_scored BOOLEAN DEFAULT '1' NOT NULL, has_card BOOLEAN DEFAULT '1' NOT NULL, digest_id INTEGER, owes_appeal_notice BOOLEAN DEFAULT 0 NOT NULL, is_rewrite_requested BOOLEAN DEFAULT 0 NOT NULL, explanation_state VARCHAR(32), explanation TEXT, threat BOOLEAN DEFAULT 0 NOT NULL, thread_id VARCHAR, earlier_texts TEXT, edited_text TEXT, watched_phrase TEXT, report_notes TEXT, appeal_text TEXT, actions TEXT, edited_at DATETIME, queue_rank FLOAT, awaits_erasure BOOLEAN DEFAULT 0 NOT NULL, awaits_suggestion BOOLEAN DEFAULT 0 NOT NULL, owes_alarm BOOLEAN DEFAULT 0 NOT NULL, may_ping BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_cases_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_cases_platform_community_id_channel_id_message_id UNIQUE (platform, community_id, channel_id, message_id)
);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889610.675493','C0000003',1,'U0000002','alice','2027-01-02 11:33:30.675493',1,'2027-01-02 11:33:31.164156','open','flagged','Those socialist traitors in government want to destroy our country with their taxes!',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889610675493',9.89974389821899514174e+00,6.85468741358271627106e-01,9.92344681276135709424e+00,0,'encoder+openai/loopback','b2003f40+b71c1abe','rewritten',1,'encoder+openai/loopback@b2003f40+b71c1abe agents=AL,AR,LL,LR tau=1 k=3 halved=True',NULL,'{"original": {"position": {"x": 9.899743898218995, "y": 0.6854687413582716}, "abusive": false, "threat": false}, "verdict": "rewritten", "converged": false, "best": {"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 1.1984083938584258, "y": -1.5790697451990254}, "abusive": false, "threat": false}, "faults": []}, "opinions": [{"quadrant": "AL", "text": "Tax policy has costs and benefits for our country."}, {"quadrant": "AR", "text": "Tax policy has costs and benefits for our country."}, {"quadrant": "LL", "text": "Tax policy has costs and benefits for our country."}, {"quadrant": "LR", "text": "Tax policy has costs and benefits for our country."}], "attempts": [{"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 1.1984083938584258, "y": -1.5790697451990254}, "abusive": false, "threat": false}, "faults": []}]}',1.19840839385842579112e+00,-1.57906974519902543185e+00,7,700,70,NULL,5,5,'C0000005','1798889611.257218',NULL,NULL,'flag',NULL,'c943da11dde7457e852608cc5de129e0',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','{"kind": "opinion", "bias": "high", "phrases": [{"start": 16, "end": 24, "device": "insult"}, {"start": 47, "end": 54, "device": "alarm"}]}',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-9.92344681276135709424e+00,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889611.834772','C0000003',1,'U0000002','alice','2027-01-02 11:33:31.834772',2,'2027-01-02 11:33:31.858034','open','flagged','I know where you live, and I am going to come round and stab you.',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889611834772',9.29887435976051257568e+00,3.66456045665027208002e+00,9.99490208551621250876e+00,1,'encoder+openai/loopback','b2003f40+b71c1abe','abusive',1,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,1,1,'C0000005','1798889611.882008',NULL,NULL,'flag',NULL,'ea87a64a029c2c968e336427fed9238d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-5.09994902085516230291e+02,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889611.967633','C0000003',1,'U0000002','alice','2027-01-02 11:33:31.967633',3,'2027-01-02 11:33:31.980756','open','flagged','Immigrants are vermin and the government should exterminate them.',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889611967633',2.50082491815891816422e-01,9.95542159636476320372e+00,9.95856216599960575308e+00,1,'encoder+openai/loopback','b2003f40+b71c1abe','abusive',1,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,1,1,'C0000005','1798889612.003713',NULL,NULL,'flag',NULL,'216bcf5318462cb6b9f4ae829323613f',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-1.09958562165999609307e+02,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889612.088178','C0000003',1,'U0000002','alice','2027-01-02 11:33:32.088178',4,'2027-01-02 11:33:32.101615','open','flagged','Come and join the lizard party on Friday.',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889612088178',0.0,0.0,0.0,0,'encoder+openai/loopback','b2003f40+b71c1abe','on_request',1,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,4,4,'C0000005','1798889612.126304',NULL,NULL,'phrase',NULL,'bf5e9c12ae887cdd04931db0fc871d90',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,0,NULL,NULL,NULL,'lizard party',NULL,NULL,NULL,NULL,0.0,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889612.217455','C0000003',1,'U0000002','alice','2027-01-02 11:33:32.217455',5,'2027-01-02 11:33:32.293579','open','flagged','明天下午三点开会',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889612217455',0.0,0.0,0.0,0,'','','failed',0,NULL,'The model refused the text or gave an empty reply.',NULL,NULL,NULL,0,0,0,0.0,3,3,'C0000005','1798889612.308479',NULL,NULL,'unscored',NULL,'1b912b6b1d71920cb6606a2a6f6f4293',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,0,1,NULL,0,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0.0,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889612.327385','C0000003',1,'U0000002','alice','2027-01-02 11:33:32.327385',6,'2027-01-02 11:33:32.365296','open','flagged','Anyone up for lunch at noon?',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889612327385',0.0,0.0,0.0,0,'encoder+openai/loopback','b2003f40+b71c1abe','already_neutral',1,'encoder+openai/loopback@b2003f40+b71c1abe agents=AL,AR,LL,LR tau=1 k=3 halved=True',NULL,'{"original": {"position": {"x": 0.0, "y": 0.0}, "abusive": false, "threat": false}, "verdict": "already_neutral", "converged": true, "best": null, "opinions": [], "attempts": []}',NULL,NULL,1,100,10,NULL,5,5,'C0000005','1798889612.408780',NULL,NULL,'report','2027-01-02 11:33:32.365870','07d6a6a3a7b413edbe12925b5b648425',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','{"kind": "opinion", "bias": "low", "phrases": []}',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0.0,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889612.532157','C0000003',2,'U0000002','alice','2027-01-02 11:33:32.532157',7,'2027-01-02 11:33:32.542786','open','cleared','I would prefer the government to lower income taxes a little.',NULL,'http://127.0.0.1:44275/archives/C0000003/p1798889612532157',1.9010065871786563374e+00,-5.88638702699422533548e-01,1.99005566927468180438e+00,0,'encoder+openai/loopback','b2003f40+b71c1abe','waiting',2,NULL,NULL,NULL,NULL,NULL,7,700,70,NULL,6,6,'C0000005','1798889612.617518',NULL,NULL,'flag',NULL,'c9d071febe01f6d3fbc225c269d66d20',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-02 11:33:32.756181',NULL,0,0,0,0);
CREATE TABLE channel_names (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	CONSTRAINT pk_channel_names PRIMARY KEY (platform, community_id, channel_id), 
	CONSTRAINT fk_channel_names_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE "channels" (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	watched BOOLEAN NOT NULL, 
	awaits_confirmation BOOLEAN, 
	shared_allowed BOOLEAN, 
	watched_since DATETIME, 
	read_until DATETIME, 
	chosen JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_channels PRIMARY KEY (platform, community_id, channel_id), 
	CONSTRAINT fk_channels_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "channels" VALUES('slack','T0000001','C0000003',1,NULL,NULL,'2027-01-02 11:33:30.663900','2027-01-02 11:33:31.617177','{}');
CREATE TABLE "communities" (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	review_channel_id VARCHAR, 
	created_at DATETIME NOT NULL, 
	removed_at DATETIME, 
	chosen JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_communities PRIMARY KEY (platform, community_id)
);
INSERT INTO "communities" VALUES('slack','T0000001','C0000005','2027-01-02 11:33:30.618874',NULL,'{"watched_phrases": ["lizard party"], "incident_posts": 100}');
CREATE TABLE daily_counts (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	outcome VARCHAR(32) NOT NULL, 
	messages INTEGER NOT NULL, 
	CONSTRAINT pk_daily_counts PRIMARY KEY (platform, community_id, day, channel_id, outcome), 
	CONSTRAINT fk_daily_counts_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "daily_counts" VALUES('slack','T0000001','2027-01-02','C0000003','waiting',0);
INSERT INTO "daily_counts" VALUES('slack','T0000001','2027-01-02','C0000003','flagged',4);
INSERT INTO "daily_counts" VALUES('slack','T0000001','2027-01-02','C0000003','failed',1);
INSERT INTO "daily_counts" VALUES('slack','T0000001','2027-01-02','C0000003','screened',1);
INSERT INTO "daily_counts" VALUES('slack','T0000001','2027-01-02','C0000003','scored',1);
CREATE TABLE daily_spending (
	day DATE NOT NULL, 
	tokens BIGINT NOT NULL, 
	cost_usd FLOAT NOT NULL, 
	unpriced_tokens BIGINT NOT NULL, 
	CONSTRAINT pk_daily_spending PRIMARY KEY (day)
);
INSERT INTO "daily_spending" VALUES('2027-01-02',3080,0.0,3080);
CREATE TABLE daily_usage (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	model VARCHAR NOT NULL, 
	calls INTEGER NOT NULL, 
	input_tokens BIGINT NOT NULL, 
	output_tokens BIGINT NOT NULL, 
	cost_usd FLOAT NOT NULL, 
	unpriced_calls INTEGER NOT NULL, unpriced_tokens BIGINT DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_daily_usage PRIMARY KEY (platform, community_id, day, model), 
	CONSTRAINT fk_daily_usage_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "daily_usage" VALUES('slack','T0000001','2027-01-02','openai/loopback',27,2700,270,0.0,27,2970);
CREATE TABLE digests (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	home_channel_id VARCHAR NOT NULL, 
	opened_at DATETIME NOT NULL, 
	card_channel_id VARCHAR, 
	card_id VARCHAR, channel_id VARCHAR, thread_id VARCHAR, first_post_at DATETIME, last_post_at DATETIME, check_at DATETIME, slow_until DATETIME, card_retry_at DATETIME, slow_seconds INTEGER, slow_seconds_before INTEGER, actions TEXT, is_slow_mode_stuck BOOLEAN DEFAULT 0 NOT NULL, version INTEGER DEFAULT '0' NOT NULL, shown_version INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT fk_digests_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE expired_requests (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	requests INTEGER NOT NULL, 
	CONSTRAINT pk_expired_requests PRIMARY KEY (platform, community_id, day), 
	CONSTRAINT fk_expired_requests_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE lens_requests (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	interaction_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	author_id VARCHAR, 
	source VARCHAR(32) NOT NULL, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	parts INTEGER NOT NULL, 
	parts_read INTEGER NOT NULL, 
	findings TEXT NOT NULL, 
	result TEXT, 
	reply_token TEXT, 
	reply_expires_at DATETIME, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT fk_lens_requests_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_lens_requests_platform_community_id_interaction_id UNIQUE (platform, community_id, interaction_id)
);
CREATE TABLE members (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	wants_messages BOOLEAN NOT NULL, 
	CONSTRAINT pk_members PRIMARY KEY (platform, community_id, member_id), 
	CONSTRAINT fk_members_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE notices (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	topic VARCHAR(32) NOT NULL, 
	detail VARCHAR NOT NULL, 
	losses INTEGER NOT NULL, 
	opened_at DATETIME NOT NULL, 
	ends_at DATETIME, 
	version INTEGER NOT NULL, 
	shown_version INTEGER NOT NULL, 
	card_channel_id VARCHAR, 
	card_id VARCHAR, 
	card_retry_at DATETIME, 
	CONSTRAINT fk_notices_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE pending_posts (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	message_id VARCHAR NOT NULL, 
	home_channel_id VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	author_id VARCHAR, 
	author_name TEXT, 
	sent_at DATETIME NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	text TEXT NOT NULL, 
	reply_to_id VARCHAR, 
	failure VARCHAR, 
	expires_at DATETIME NOT NULL, reply_to_author_id VARCHAR, thread_id VARCHAR, 
	CONSTRAINT fk_pending_posts_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_pending_posts_platform_community_id_channel_id_message_id UNIQUE (platform, community_id, channel_id, message_id)
);
INSERT INTO "pending_posts" VALUES('slack','T0000001','C0000003','1798889612.217455','C0000003',1,'U0000002','','2027-01-02 11:33:32.217455',5,'明天下午三点开会',NULL,'The model refused the text or gave an empty reply.','2027-01-09 11:33:32.224912',NULL,NULL);
CREATE TABLE pointers (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	channel_id VARCHAR NOT NULL, 
	message_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	politics_channel_id VARCHAR NOT NULL, 
	thread_id VARCHAR, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT fk_pointers_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE receipts (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	message_id VARCHAR NOT NULL, 
	home_channel_id VARCHAR NOT NULL, 
	day DATE NOT NULL, 
	revision INTEGER NOT NULL, 
	edited_at DATETIME, 
	text_hash VARCHAR NOT NULL, 
	outcome VARCHAR(32) NOT NULL, 
	x FLOAT, 
	y FLOAT, 
	abusive BOOLEAN NOT NULL, 
	scorer VARCHAR, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_receipts PRIMARY KEY (platform, community_id, channel_id, message_id), 
	CONSTRAINT fk_receipts_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889610.675493','C0000003','2027-01-02',1,NULL,'a5599bc8677843fc7bf10b64c9246623','flagged',9.89974389821899514174e+00,6.85468741358271627106e-01,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:31.152934');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889611.834772','C0000003','2027-01-02',1,NULL,'03cce44905e36ba9b68d5754a7a1e259','flagged',9.29887435976051257568e+00,3.66456045665027208002e+00,1,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:31.851985');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889611.967633','C0000003','2027-01-02',1,NULL,'9df9b329d24c96b7ffbdfd467e741db0','flagged',2.50082491815891816422e-01,9.95542159636476320372e+00,1,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:31.977150');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889612.088178','C0000003','2027-01-02',1,NULL,'6438d3fb2834e30d8d80e732c411c3c9','flagged',0.0,0.0,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:32.098233');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889612.217455','C0000003','2027-01-02',1,NULL,'30d50235290ded996cd95182eeef3415','failed',NULL,NULL,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:32.224872');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889612.327385','C0000003','2027-01-02',1,NULL,'b06bbe14f45dcf7f404689c452665370','screened',NULL,NULL,0,NULL,'2027-02-06 11:33:32.342367');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889612.532157','C0000003','2027-01-02',2,'2027-01-02 11:33:32.742665','9b6cecdb03334211aeeb24fcc50eb2dd','scored',1.9010065871786563374e+00,-5.88638702699422533548e-01,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:32.751845');
CREATE TABLE requests (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	interaction_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	result TEXT, 
	reply_token TEXT, 
	reply_expires_at DATETIME, 
	reply_updates INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, author_id VARCHAR, draft TEXT, draft_number INTEGER DEFAULT '0' NOT NULL, posting_state VARCHAR(32), posting_asked_at DATETIME, explanation_state VARCHAR(32), explanation TEXT, edit VARCHAR(32), thread_id VARCHAR, 
	CONSTRAINT fk_requests_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_requests_platform_community_id_interaction_id UNIQUE (platform, community_id, interaction_id)
);
INSERT INTO "requests" VALUES('slack','T0000001',1,'trigger0000041','C0000003','U0000002','Those socialist traitors in government want to destroy our country with their taxes!','answered','{"original": {"position": {"x": 9.899743898218995, "y": 0.6854687413582716}, "abusive": false, "threat": false}, "verdict": "rewritten", "converged": false, "best": {"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 1.1984083938584258, "y": -1.5790697451990254}, "abusive": false, "threat": false}, "faults": []}, "opinions": [{"quadrant": "AL", "text": "Tax policy has costs and benefits for our country."}, {"quadrant": "AR", "text": "Tax policy has costs and benefits for our country."}, {"quadrant": "LL", "text": "Tax policy has costs and benefits for our country."}, {"quadrant": "LR", "text": "Tax policy has costs and benefits for our country."}], "attempts": [{"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 1.1984083938584258, "y": -1.5790697451990254}, "abusive": false, "threat": false}, "faults": []}]}',NULL,NULL,3,'2027-01-03 11:33:32.796942',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE secrets (
	name VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('hash_key','fef76b27762ea5c0b5f7200b0399fc7cffd2b7d098cdcaaa8671ce1764cc0677');
INSERT INTO "secrets" VALUES('rebuilt_at','2027-01-02T11:33:28.333688+00:00');
CREATE TABLE sign_ins (
	token_hash VARCHAR NOT NULL, 
	is_link BOOLEAN NOT NULL, 
	platform VARCHAR, 
	community_id VARCHAR, 
	member_id VARCHAR, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (token_hash), 
	CONSTRAINT fk_sign_ins_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE throttled_uses (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_throttled_uses PRIMARY KEY (id), 
	CONSTRAINT fk_throttled_uses_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "throttled_uses" VALUES('slack','T0000001',1,'9bb7f6527f5272f09c343a1b8e0f2cd8','2027-01-02 12:33:32.362426');
INSERT INTO "throttled_uses" VALUES('slack','T0000001',2,'d0854461a160dd15ddc89bfb350677ac','2027-01-02 12:33:32.797218');
CREATE TABLE weekly_reports (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	monday DATE NOT NULL, 
	card_channel_id VARCHAR, 
	card_id VARCHAR, 
	is_finished BOOLEAN NOT NULL, 
	retry_at DATETIME, 
	CONSTRAINT pk_weekly_reports PRIMARY KEY (platform, community_id, monday), 
	CONSTRAINT fk_weekly_reports_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE workers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	release VARCHAR NOT NULL, 
	platforms JSON NOT NULL, 
	expires_at DATETIME
);
CREATE INDEX ix_cached_scores_expires_at ON cached_scores (expires_at);
CREATE INDEX ix_cases_platform_community_id_id ON cases (platform, community_id, id);
CREATE INDEX ix_pending_posts_expires_at ON pending_posts (expires_at);
CREATE INDEX ix_receipts_expires_at ON receipts (expires_at);
CREATE INDEX ix_requests_expires_at ON requests (expires_at);
CREATE INDEX ix_requests_platform_community_id_member_id ON requests (platform, community_id, member_id);
CREATE INDEX ix_audit_log_at ON audit_log (at);
CREATE INDEX ix_audit_log_platform_community_id_id ON audit_log (platform, community_id, id);
CREATE INDEX ix_digests_platform_community_id_opened_at ON digests (platform, community_id, opened_at);
CREATE INDEX ix_throttled_uses_expires_at ON throttled_uses (expires_at);
CREATE INDEX ix_throttled_uses_key ON throttled_uses ("key");
CREATE INDEX ix_cases_digest_id ON cases (digest_id);
CREATE INDEX ix_cases_platform_community_id_author_id ON cases (platform, community_id, author_id);
CREATE INDEX ix_cases_platform_community_id_opened_at ON cases (platform, community_id, opened_at);
CREATE INDEX ix_cases_platform_community_id_status ON cases (platform, community_id, status);
CREATE INDEX ix_notices_platform_community_id ON notices (platform, community_id);
CREATE INDEX ix_lens_requests_expires_at ON lens_requests (expires_at);
CREATE INDEX ix_lens_requests_platform_community_id_member_id ON lens_requests (platform, community_id, member_id);
CREATE INDEX ix_cases_platform_community_id_sent_at ON cases (platform, community_id, sent_at);
CREATE INDEX ix_cases_platform_community_id_queue_rank_id ON cases (platform, community_id, queue_rank, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('pending_posts',7);
INSERT INTO "sqlite_sequence" VALUES('cases',7);
INSERT INTO "sqlite_sequence" VALUES('requests',1);
COMMIT;
