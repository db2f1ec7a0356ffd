BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0010');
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
INSERT INTO "audit_log" VALUES('discord','1',1,'2026-12-29 17:37:09.990130','9','Mo','changed settings',NULL,NULL,'threshold: default to 6.5; mode: default to nudge; cards per hour: default to 3; hide positions: default to off; lapse hours: default to 24; nudge cooldown minutes: default to 5; retention days: default to 365; report weekday: default to Monday; report hour: default to 0; time zone: default to Europe/Berlin; exempt members: added 7; exempt groups: added 70; moderator members: added 9; moderator groups: added 90');
INSERT INTO "audit_log" VALUES('discord','1',2,'2026-12-29 17:37:09.993209','9','Mo','changed settings',NULL,'general','threshold: default to 9; mode: default to shadow; cards per hour: default to 1');
CREATE TABLE cached_scores (
	scorer VARCHAR NOT NULL, 
	post_hash VARCHAR NOT NULL, 
	x FLOAT NOT NULL, 
	y FLOAT NOT NULL, 
	abusive BOOLEAN NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_cached_scores PRIMARY KEY (scorer, post_hash)
);
CREATE TABLE calibrations (
	scorer VARCHAR NOT NULL, 
	x FLOAT NOT NULL, 
	y FLOAT NOT NULL, 
	CONSTRAINT pk_calibrations PRIMARY KEY (scorer)
);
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
	card_retry_at DATETIME, reply_to_author_id VARCHAR, origin VARCHAR(32) DEFAULT 'flag' NOT NULL, reported_at DATETIME, text_hash VARCHAR, decided_at DATETIME, dismiss_reason VARCHAR(32), decider_id VARCHAR, decider_name TEXT, reopened_at DATETIME, lapsed_at DATETIME, suggestion_state VARCHAR(32), suggestion_text TEXT, suggested_at DATETIME, is_nudge BOOLEAN DEFAULT '0' NOT NULL, appeal_state VARCHAR(32), appealed_at DATETIME, owes_appeal_outcome BOOLEAN DEFAULT '0' NOT NULL, direct_channel_id VARCHAR, direct_id VARCHAR, direct_version INTEGER DEFAULT '0' NOT NULL, is_scored BOOLEAN DEFAULT '1' NOT NULL, has_card BOOLEAN DEFAULT '1' NOT NULL, digest_id INTEGER, owes_appeal_notice BOOLEAN DEFAULT 0 NOT NULL, is_rewrite_requested BOOLEAN DEFAULT 0 NOT NULL, explanation_state VARCHAR(32), explanation TEXT, 
	CONSTRAINT fk_cases_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_cases_platform_community_id_channel_id_message_id UNIQUE (platform, community_id, channel_id, message_id)
);
INSERT INTO "cases" VALUES('discord','1','general','m1','general',1,'7','Zoë','2026-12-01 12:00:00.000000',1,'2026-12-01 12:00:00.000000','open','flagged','Those socialist traitors in government want to destroy our country with their taxes! №1',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','waiting',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c1',NULL,NULL,'flag',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,NULL,NULL);
INSERT INTO "cases" VALUES('discord','1','general','m2','general',1,'7','Zoë','2026-12-01 12:00:00.000000',2,'2026-12-01 12:00:00.000000','confirmed','cleared','Those socialist traitors in government want to destroy our country with their taxes! №2',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','failed',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c2',NULL,NULL,'report',NULL,NULL,'2026-12-01 12:00:00.000000',NULL,NULL,NULL,NULL,NULL,'waiting','I think the government''s taxes are harming our country.',NULL,0,'open',NULL,0,NULL,NULL,0,1,1,1,0,0,'waiting',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m3','general',1,'7','Zoë','2026-12-01 12:00:00.000000',3,'2026-12-01 12:00:00.000000','dismissed','deleted','Those socialist traitors in government want to destroy our country with their taxes! №3',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','on_request',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c3',NULL,NULL,'flag',NULL,NULL,'2026-12-01 12:00:00.000000','not_political',NULL,NULL,NULL,NULL,'uncertain','I think the government''s taxes are harming our country.',NULL,0,'upheld',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','{"kind": "opinion", "bias": "high", "phrases": []}');
INSERT INTO "cases" VALUES('discord','1','general','m4','general',1,'7','Zoë','2026-12-01 12:00:00.000000',4,'2026-12-01 12:00:00.000000','lapsed','flagged','Those socialist traitors in government want to destroy our country with their taxes! №4',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','deferred',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c4',NULL,NULL,'report',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'direct','I think the government''s taxes are harming our country.',NULL,0,'rejected',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'failed',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m5','general',1,'7','Zoë','2026-12-01 12:00:00.000000',5,'2026-12-01 12:00:00.000000','recorded','cleared','Those socialist traitors in government want to destroy our country with their taxes! №5',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','rewritten',0,NULL,NULL,'{"original": {"position": {"x": 9, "y": 3}, "abusive": false}, "verdict": "rewritten", "converged": true, "best": {"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 0.5, "y": 0}, "abusive": false}, "faults": []}, "opinions": [{"quadrant": "AL", "text": "Tax policy has costs and benefits for our country."}], "attempts": [{"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 0.5, "y": 0}, "abusive": false}, "faults": []}]}',NULL,NULL,0,0,0,0.0,2,2,'review','c5',NULL,NULL,'flag',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'inbox','I think the government''s taxes are harming our country.',NULL,0,'lapsed',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'over_budget',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m6','general',1,NULL,NULL,'2026-12-01 12:00:00.000000',6,'2026-12-01 12:00:00.000000','closed','deleted',NULL,NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','already_neutral',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c6',NULL,NULL,'report',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'refused',NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,NULL,NULL);
INSERT INTO "cases" VALUES('discord','1','general','m7','general',1,'7','Zoë','2026-12-01 12:00:00.000000',7,'2026-12-01 12:00:00.000000','open','flagged','Those socialist traitors in government want to destroy our country with their taxes! №7',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','no_improvement',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c7',NULL,NULL,'flag',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'open',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m8','general',1,'7','Zoë','2026-12-01 12:00:00.000000',8,'2026-12-01 12:00:00.000000','confirmed','cleared','Those socialist traitors in government want to destroy our country with their taxes! №8',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,1,'m','1','abusive',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c8',NULL,NULL,'report',NULL,NULL,'2026-12-01 12:00:00.000000',NULL,NULL,NULL,NULL,NULL,'waiting','I think the government''s taxes are harming our country.',NULL,0,'upheld',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','{"kind": "opinion", "bias": "high", "phrases": []}');
CREATE TABLE channel_names (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	CONSTRAINT pk_channel_names PRIMARY KEY (platform, community_id, channel_id), 
	CONSTRAINT fk_channel_names_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE channels (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	channel_id VARCHAR NOT NULL, 
	watched BOOLEAN NOT NULL, threshold FLOAT, mode VARCHAR(32), cards_per_hour INTEGER, awaits_confirmation BOOLEAN, shared_allowed BOOLEAN, watched_since DATETIME, read_until DATETIME, 
	CONSTRAINT pk_channels PRIMARY KEY (platform, community_id, channel_id), 
	CONSTRAINT fk_channels_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "channels" VALUES('discord','1','general',1,9.0,'shadow',1,NULL,NULL,'2026-12-29 17:37:09.973609','2026-12-29 17:37:09.973609');
INSERT INTO "channels" VALUES('slack','T1','general',1,NULL,NULL,NULL,NULL,NULL,'2026-12-29 17:37:09.984939','2026-12-29 17:37:09.984939');
CREATE TABLE communities (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	review_channel_id VARCHAR, 
	created_at DATETIME NOT NULL, 
	removed_at DATETIME, threshold FLOAT, mode VARCHAR(32), cards_per_hour INTEGER, hide_positions BOOLEAN, time_zone VARCHAR, lapse_hours INTEGER, nudge_cooldown_minutes INTEGER, retention_days INTEGER, report_weekday INTEGER, report_hour INTEGER, exempt_members JSON, exempt_groups JSON, moderator_members JSON, moderator_groups JSON, 
	CONSTRAINT pk_communities PRIMARY KEY (platform, community_id)
);
INSERT INTO "communities" VALUES('discord','1','review','2026-12-29 17:37:09.949288',NULL,6.5,'nudge',3,0,'Europe/Berlin',24,5,365,0,0,'["7"]','["70"]','["9"]','["90"]');
INSERT INTO "communities" VALUES('slack','T1','review','2026-12-29 17:37:09.981259',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'null','null','null','null');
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
INSERT INTO "daily_counts" VALUES('discord','1','2026-12-01','general','flagged',8);
CREATE TABLE daily_spending (
	day DATE NOT NULL, 
	tokens BIGINT NOT NULL, 
	cost_usd FLOAT NOT NULL, 
	unpriced_tokens BIGINT NOT NULL, 
	CONSTRAINT pk_daily_spending PRIMARY KEY (day)
);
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
CREATE TABLE digests (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	home_channel_id VARCHAR NOT NULL, 
	opened_at DATETIME NOT NULL, 
	card_channel_id VARCHAR, 
	card_id VARCHAR, 
	CONSTRAINT fk_digests_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "digests" VALUES('discord','1',1,'general','2026-12-01 12:00:00.000000','review','d1');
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
INSERT INTO "lens_requests" VALUES('discord','1',1,'j','7',NULL,'text','A title','I would prefer the government to lower income taxes a little.','reading',1,0,'[]',NULL,NULL,NULL,'2999-01-01 00:00:00.000000');
CREATE TABLE members (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	member_id VARCHAR NOT NULL, 
	wants_messages BOOLEAN NOT NULL, 
	CONSTRAINT pk_members PRIMARY KEY (platform, community_id, member_id), 
	CONSTRAINT fk_members_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "members" VALUES('discord','1','7',1);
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
INSERT INTO "notices" VALUES('discord','1',1,'provider','Down.',0,'2026-12-01 12:00:00.000000','2999-01-01 00:00:00.000000',0,0,NULL,NULL,NULL);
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
	expires_at DATETIME NOT NULL, reply_to_author_id VARCHAR, 
	CONSTRAINT fk_pending_posts_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_pending_posts_platform_community_id_channel_id_message_id UNIQUE (platform, community_id, channel_id, message_id)
);
INSERT INTO "pending_posts" VALUES('discord','1','general','p','general',1,'7','Zoë','2026-12-01 12:00:00.000000',1,'I would prefer the government to lower income taxes a little.',NULL,NULL,'2999-01-01 00:00:00.000000',NULL);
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
INSERT INTO "receipts" VALUES('discord','1','general','p','general','2026-12-01',1,NULL,'h','waiting',NULL,NULL,0,NULL,'2999-01-01 00:00:00.000000');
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
	expires_at DATETIME NOT NULL, author_id VARCHAR, draft TEXT, draft_number INTEGER DEFAULT '0' NOT NULL, posting_state VARCHAR(32), posting_asked_at DATETIME, explanation_state VARCHAR(32), explanation TEXT, 
	CONSTRAINT fk_requests_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE, 
	CONSTRAINT uq_requests_platform_community_id_interaction_id UNIQUE (platform, community_id, interaction_id)
);
INSERT INTO "requests" VALUES('discord','1',1,'i','general','7','Those socialist traitors in government want to destroy our country with their taxes!','answered','{"original": {"position": {"x": 9, "y": 3}, "abusive": false}, "verdict": "rewritten", "converged": true, "best": {"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 0.5, "y": 0}, "abusive": false}, "faults": []}, "opinions": [{"quadrant": "AL", "text": "Tax policy has costs and benefits for our country."}], "attempts": [{"text": "I think the government''s taxes are harming our country.", "score": {"position": {"x": 0.5, "y": 0}, "abusive": false}, "faults": []}]}',NULL,NULL,0,'2999-01-01 00:00:00.000000',NULL,NULL,0,NULL,NULL,NULL,NULL);
CREATE TABLE secrets (
	name VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('hash_key','dc79f279d3b1e605374873383cd2d5f78aea98f5752a8925ab4cc2c1752420b2');
CREATE TABLE throttled_uses (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_throttled_uses PRIMARY KEY (id), 
	CONSTRAINT fk_throttled_uses_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
CREATE TABLE weekly_reports (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	monday DATE NOT NULL, 
	channel_id VARCHAR, 
	card_id VARCHAR, 
	is_finished BOOLEAN NOT NULL, 
	retry_at DATETIME, 
	CONSTRAINT pk_weekly_reports PRIMARY KEY (platform, community_id, monday), 
	CONSTRAINT fk_weekly_reports_communities FOREIGN KEY(platform, community_id) REFERENCES communities (platform, community_id) ON DELETE CASCADE
);
INSERT INTO "weekly_reports" VALUES('discord','1','2026-11-23','review','w1',1,NULL);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('audit_log',2);
INSERT INTO "sqlite_sequence" VALUES('cases',8);
INSERT INTO "sqlite_sequence" VALUES('digests',1);
INSERT INTO "sqlite_sequence" VALUES('lens_requests',1);
INSERT INTO "sqlite_sequence" VALUES('notices',1);
INSERT INTO "sqlite_sequence" VALUES('pending_posts',1);
INSERT INTO "sqlite_sequence" VALUES('requests',1);
COMMIT;
