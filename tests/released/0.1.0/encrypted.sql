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
INSERT INTO "audit_log" VALUES('discord','1',1,'2026-12-29 17:37:10.334085','9','gAAAAABrM-_G-oKeg14bTkmxFJBI7HoOPxc6W6lqXnxEwkPWc7ftJ5zPxqKR_Dks5d3Q4j8HP8bBM6pa3LZPj_L-_n52k-XCsA==','changed settings',NULL,NULL,'gAAAAABrM-_GgS_aTMw6iwRTuB64z4KsVKrSDzrTETsyg9IGe1RjfAYXOYfAswBxusD8oinclaKbE-6Gl-IHYpZxm2mAizDzwVgYbyHcMz-2G7p8EdPqf44Xfz3Fpmux0io6M1pYuLDAzowPmyzsPYW5QutQUVWsTt8judhh8dzpkKFlbwqQJgQ6B5zo3sUkbeNxor3sLmpvSRjPQXPjegsLIZl0eV7nnHnfa8M_ylQBoy-xv0knswv8otlybjiqdjYouS6_ctiuh_cLRNxt4ZmcKIPyvS5C12i10E3yOLNv5neE9mn0z9SgaxTP-rmpr1fsVRfDbAPf87t8amIH2ERQ40qEDfC2RZgYKeaFW41CXM0ZPBu5ef-B_31Cxo5ZPI4gbKwLKLsCjT2ZOxpBByHbdCNExrfFtNQ9oIuJ_8kGa0fBB3l9r1R9VYO2BqTTMYM2UMVW6aMMGT27zsysWFjJ6VLBNMTdTP9eX5payVMdSicCb2QrxtrmnTAJdudOqf_tpHTbfsSCXSW3GFWW2aZZpUfNfVaQwVXvf9EdKdSZTlgzFadsI1Ugh_VxpjRKwluFubSff-neNgSQQm-SR1_xqX4Kcn81jBi_05ORuPacYqjuAo8OHog=');
INSERT INTO "audit_log" VALUES('discord','1',2,'2026-12-29 17:37:10.341856','9','gAAAAABrM-_GgeB7Wc1N250IudxHTnyUWRvMwkWAthWGajnOC8Rx-tjBGhMsVwpeR6wyn7kBjH56b3EoB-H1T-kLUMjiQvuOpA==','changed settings',NULL,'general','gAAAAABrM-_GoVTU_PPZS26TFxf1251fRBg6jGsk2nDcGGMiuKk-ogJXqg2b1BDxlEuNlgWuo1NDAj-mQCA0-Gj-w7tKnhUyW-oPnbx74YqsRvxXyjry2G6DsmSbyfBXXTGJlzXMDTQpRYBFs6nek6oDYzAPDcKAZ7RH0cXLWueNc8O0SmXzT5A=');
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
INSERT INTO "cases" VALUES('discord','1','general','m1','general',1,'7','gAAAAABrM-_GXuS_kKgUr2f9QKJEM6ec8dtn6EkTTWRBNdaFi8OXvoVTlPRlrZ4cejaqlgawOCvfonQTUeCipa88pzloa--xdw==','2026-12-01 12:00:00.000000',1,'2026-12-01 12:00:00.000000','open','flagged','gAAAAABrM-_G-aC8FKja3mi4lK3pqZROlvRRtm5CAzDANpo9Axd2BS91NPgt9X4Q-BD6GeEQ0cmyiQXCTK-aRr7ME2qbFZwce3-2mBVX8gJNnOzrssdoPTec_-QCDXqeCvViBeGhn2BtSq7uwMKrQ5GsviJveHUEGpgL5SiNc_0Ibq-cb4Nr-m_7uhqYzs3htKmoWNEgRUJq',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','waiting',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c1',NULL,NULL,'flag',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,NULL,NULL);
INSERT INTO "cases" VALUES('discord','1','general','m2','general',1,'7','gAAAAABrM-_Gv0sUzmi_Fex-Sq8qYX_Zu1lQukZ_6zbIh0i-kpP2n2lK8RASAEiHwy7BhMcq0PC01vnGU4jFX89XQrjiogF5WA==','2026-12-01 12:00:00.000000',2,'2026-12-01 12:00:00.000000','confirmed','cleared','gAAAAABrM-_Gq9jSnYrPTWBwMGzYXWihMokMPg_V1uTo-noAW4EC8WGi0i6YjXuK2nk6PyqOVeJfpOlvIJEvlfd8gokiwgWmkz76SXRxZBGfMWBxsiyisXTjC2UqdC8VsvCTDKXsdm5OmTW2jAfsqGRu32T4j2yXmg6C3EsbKIzrm7_ms7HuwinkDcQ5SuKWROad9CuWMyNZ',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','failed',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c2',NULL,NULL,'report',NULL,NULL,'2026-12-01 12:00:00.000000',NULL,NULL,NULL,NULL,NULL,'waiting','gAAAAABrM-_G_RkpsvUdWYNtvO4ln7BWgy6c0gS33dZX7FY3ADGoxcw-196_NXguXj6Uc2lm6QIqpZ2UT1xHGDc3n-LEvq7VTlO9Xanaja0Ti4Xw-R7XW3bGfFhb9FM1xqt9Ijjey0pXigjE-c4NTtEqZShysZdshg==',NULL,0,'open',NULL,0,NULL,NULL,0,1,1,1,0,0,'waiting',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m3','general',1,'7','gAAAAABrM-_G171-uu-S8nK2ZN7A2xyObf9_c6I47DRaXjBg0MWXGHIFZkb2PuBgvJz-pHlV17Yy2AHwqNChgLrdN4CPFE9lMw==','2026-12-01 12:00:00.000000',3,'2026-12-01 12:00:00.000000','dismissed','deleted','gAAAAABrM-_Gx96sRsSXbm7OPmKTLHkT7JPHMI8EecPjJlSP8rIFoLkw_MA7pw4ryaxI3PTPCnM0h4YMIjC-cZZcVmxyD82oE5n4GRuSlnt6rONUzuZjI9x-9CPmiQ2vP87ZoAb-L1OSv0hiTRA0Ntmrt2XPh7kthkb5ah8zp97ObvG7CezU-z_Hf8_PA67EoUfD1V4dKwbQ',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','on_request',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c3',NULL,NULL,'flag',NULL,NULL,'2026-12-01 12:00:00.000000','not_political',NULL,NULL,NULL,NULL,'uncertain','gAAAAABrM-_GI6ya_1Vhizjx-zA8yRcyhWhGsXhnQHuF_SZdNXI_RBaI7w8YluITsFnW_7aT9eNHMj6c77OXQKPpS8K7XYc1VHv8k7U1F7_QonGkXJbHCohatMTuxNjAw7GQoj18NJINQNGW6Y-n9Zrt8yaJKVS15Q==',NULL,0,'upheld',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','gAAAAABrM-_GvdXfFs8p3xYBB66p_8ddRoEYKhuP9X057FsOBQchELFEuLN-UKQ_0nzt81K3kZPKVen77pOm-X074NTPNXK_N7k2xe5W2CQVJjlPcMUrPr0CLIWZf7Az1ge4BVmbdY0ZRbftes6_Y1FxiZ46YAhCZA==');
INSERT INTO "cases" VALUES('discord','1','general','m4','general',1,'7','gAAAAABrM-_GqCRHGoQhSx5vMXGPeV-FCv6ksXwHuVSTSlNE6VGqvJK5sp_QeVoXcwNv2LAoySloBNOXA6O1Y_-bTDnwD6k1kQ==','2026-12-01 12:00:00.000000',4,'2026-12-01 12:00:00.000000','lapsed','flagged','gAAAAABrM-_GATaCcTnT1Cb6TUnem4XGdRxcDGnFM7z_8O39IFLumW0Kf7oz1GdJo0o0rWPuLrjylTF2FZGkuFHR8FCt0xuqJpHe2SMOYQezrSh-7bFr2KiOeoWxGKJQzHNzJFCsIt_Wc4I0oEJAXQsHWpIwzlaL5oMgrn5ZS1smdkvOP7-9viszCL3S00LUcxZ_-vdpcBin',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','deferred',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c4',NULL,NULL,'report',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'direct','gAAAAABrM-_Gw26GPs3WfElrrgA0uJVAa0uFbnzrg7fBoAkJl63lUkA1p78pHLb-4vLsEbMQ28HaHQCpEZQ_Rm0EgBZnw6eKCJ2rctphTN88T3W8oL557Z4yBJj5xlpmjBKQI3UnOc646eMlWAMlNcRdY_nwggtgNA==',NULL,0,'rejected',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'failed',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m5','general',1,'7','gAAAAABrM-_Gia4sQiuGq6QNRxODJizr4uJ14LW5hiG9yNX2alwtotEWRmRNiGDclYPcMe6k4BO4qlk2YYeFEJb-lPn7eLmWRg==','2026-12-01 12:00:00.000000',5,'2026-12-01 12:00:00.000000','recorded','cleared','gAAAAABrM-_G7jg5iDdY6oa2_vuCIuAPKqpLyau0HQNecDq5ldARYCY_pTMakuoK05POifhdXwEBEGUkAJmdglKIfA1UggX_DVcGcGMPU53OZOUaFbVxRs5YYNTLuGag2yEvke3Zrf9Z6iGxhf6viIiIaQgxiDWC5unk87-5KslqqkyHhzvEFwoixCw57F5Ziecqib5eFtwI',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','rewritten',0,NULL,NULL,'gAAAAABrM-_GbsodLylRAwt_IEdAtGxrbVW5UXNMhaReJ1QnOQhC1Rp6wxqe2dlBdVYWMikxa-7IBm6BHNdTCL9DjHhl_KQQjEdmVPSZ1IX4tZ0DwqA3zy8B4f_bIF8Pw2RkTOvKSpvbka6FidJx4H0-mzLg-DJrY1q3SNXQpD3VX6OFnrdCIX6C4I8cAT3kNG6VklR3PUYHOKswyFcuQpPu6fbMR-azHum792w81ciAlsMqksqObq8smAaUDYOagjJXPrw5fhjrmIUGw6saHUA4n6p-AiNgMbLF6vfQhXdPl4I5qfbrZPJTrFpIz1TSgHNY_G_rhIAjn2hToD76ik8JI8TI5f73d9uhe-PIJoGjOGoxcGlGL9hHO3bAP3GT-egkmMbOeLvD2OJgdtNkhYg02sO0gjPWV8JfAo9kav9fJCHQS276gifZJB-xlM7FYJ0kZSOOJKF4PiyXmH6brcB7S-vN81sTRog-tKjPpyXjPZ8fUtEXYbbdVnzs062g0omu3zPm9pZTYZHAjVVfM4EldtWk-Jvv5ciH0aN1r5vSKtKmzWUVeFDpOgbJf_INBIdVARsmsL40wuzFBC7M-WzmBg08IDU4IuwWgbj6507dAe_isKAtqtJAwTttehS4b4gp8VEKczizDxFHvrqnvMeOze6CQnBkm-GlQQmLbARA6gTsBRcPG5dcv_UjhclHL40meQQ9NXcNzBDN4xfGEtsijuwQDh4-Lmze4JFMPq47g44A6UVq3FM=',NULL,NULL,0,0,0,0.0,2,2,'review','c5',NULL,NULL,'flag',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'inbox','gAAAAABrM-_GuhEFWdX8cdurZb9K0TVm_sLcJG5FwuY6naQ12t5sEK06WeInHyyiecDwJ_4x_9MrTIVBjLt_bc9wom9IBCKJLtseo-3F4NaF4eWmf3FrAME_wtEl5TJ60eZGCh_hgdO_pVatle8y3rDZu1Ijy2W4vg==',NULL,0,'lapsed',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'over_budget',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m6','general',1,NULL,NULL,'2026-12-01 12:00:00.000000',6,'2026-12-01 12:00:00.000000','closed','deleted',NULL,NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','already_neutral',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c6',NULL,NULL,'report',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'refused',NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,NULL,NULL);
INSERT INTO "cases" VALUES('discord','1','general','m7','general',1,'7','gAAAAABrM-_GUrlbBWHvw5zSAXKj2VYxrut78SU-c3FgnWFOYdI1QJ2chbI0l6u-v-Cf3ISj5zrSiSMxSlt8vu4Vy_heQ9csww==','2026-12-01 12:00:00.000000',7,'2026-12-01 12:00:00.000000','open','flagged','gAAAAABrM-_GLbFKYe87fpp3JvQSz7-Tob_k1B2zFB00qjBiywX1m-0pCAWhaJsW7Txoads0d3-YKKG0WDEJIPJmEDzGsta8o85li2ltNucOghBr86Z-x4SS0MVNj8sS0md9lTFOhTbVZJav9fN-SdNLeKFDxMKDNy4qtmqjZc4edTJlxHUPTfoh4cBuNzWwrrqTOjJQitz8',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,0,'m','1','no_improvement',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c7',NULL,NULL,'flag',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'open',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL);
INSERT INTO "cases" VALUES('discord','1','general','m8','general',1,'7','gAAAAABrM-_GfPDFh9amJNOpCWTRD4p2UT6mBjgYYVRuo9u-NIclCa4O-gRUO3TGdHuYpqbhTrbvdOTIIDOJJbHC5jnnLEwCoQ==','2026-12-01 12:00:00.000000',8,'2026-12-01 12:00:00.000000','confirmed','cleared','gAAAAABrM-_Gq662LJL8qX5lxQNDcY5pdCbtWPcoRzAdmQdltRfBQfux9VZDMypW3AMtCVjsaoT19l7kjtz7qtSxdT2PGj8b5G8qk-t9-tstR8jEq5Z0jxhLl3THq6tnLUm430qgHleZcbGjzfOUJzRmk-CYNLJZRD49Ls4mKgi1_Nfb6NcRh98usiHhwyh_Ls8X6FQGAxCu',NULL,NULL,9.0,3.0,9.48683298050513812427e+00,1,'m','1','abusive',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,2,2,'review','c8',NULL,NULL,'report',NULL,NULL,'2026-12-01 12:00:00.000000',NULL,NULL,NULL,NULL,NULL,'waiting','gAAAAABrM-_GX1wz_-DQnNd7tsfn-oXhQQMSCBqa9zZIcfmm2e3TdIMgfZ0ytIX_5mKeGPmCgZZOyN1g5gTU_LBYW5slRXLDWY6wYVM5GbBtvGtk97Fjd3zCMWi47egj7Hr3Jy524lU7wSil7SzB0siNS3T6H-uD3Q==',NULL,0,'upheld',NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','gAAAAABrM-_GwgFj25tVfbfGtnVXxQgQEFwkDev0pSHkgX98PzTmsymkuHXHICW8Os02FojadiukEAdnvgD7SvTMFH4JO54LobuDtzqVsiyRr-SULjJmgn9U55rz7HI8XiApZNXFCtBGBzxHd_0J8DDY2imJJ20K1g==');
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
INSERT INTO "channels" VALUES('discord','1','general',1,9.0,'shadow',1,NULL,NULL,'2026-12-29 17:37:10.310826','2026-12-29 17:37:10.310826');
INSERT INTO "channels" VALUES('slack','T1','general',1,NULL,NULL,NULL,NULL,NULL,'2026-12-29 17:37:10.324259','2026-12-29 17:37:10.324259');
CREATE TABLE communities (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	review_channel_id VARCHAR, 
	created_at DATETIME NOT NULL, 
	removed_at DATETIME, threshold FLOAT, mode VARCHAR(32), cards_per_hour INTEGER, hide_positions BOOLEAN, time_zone VARCHAR, lapse_hours INTEGER, nudge_cooldown_minutes INTEGER, retention_days INTEGER, report_weekday INTEGER, report_hour INTEGER, exempt_members JSON, exempt_groups JSON, moderator_members JSON, moderator_groups JSON, 
	CONSTRAINT pk_communities PRIMARY KEY (platform, community_id)
);
INSERT INTO "communities" VALUES('discord','1','review','2026-12-29 17:37:10.291551',NULL,6.5,'nudge',3,0,'Europe/Berlin',24,5,365,0,0,'["7"]','["70"]','["9"]','["90"]');
INSERT INTO "communities" VALUES('slack','T1','review','2026-12-29 17:37:10.316902',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'null','null','null','null');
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
INSERT INTO "lens_requests" VALUES('discord','1',1,'j','7',NULL,'text','gAAAAABrM-_G0eojePSpmjPYSyVSotayBJtfa_iC2_gEJxP62hPF0DGKpaS4Xd6BdNqigIBx-utdo3pugAbkiF811tQrn_oA9Q==','gAAAAABrM-_GWS3WwSdMUApKt8pTwm0VLTQXG4lI_rz4x_Adp0mB4jF1apW_as7g9O-GwTwZ710FNtSA0JRdjVOjsjcU3VtFXIX054QBVCL1x_qvVpQ3sHBS5QiZcPRBmh9NdYTi0vR8ppyghvsl22s10pIuFwYNng==','reading',1,0,'gAAAAABrM-_G1JxSTZD_2VaZaZLJjuloyZ07-MrUI1gXVAKyFjbJnxA-4gyMADDI5zCdtOOJSTLNZptwo_AA00yR1DO1DEHWbg==',NULL,NULL,NULL,'2999-01-01 00:00:00.000000');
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
INSERT INTO "pending_posts" VALUES('discord','1','general','p','general',1,'7','gAAAAABrM-_G8Yy2onVqyXb4NlvfqtH7MLDgCnd7Hb0cFCGAAznKakRilyMmhPjtYQG9ZdxMQwPR72AhpKQuXbDpOuZzOYVqqw==','2026-12-01 12:00:00.000000',1,'gAAAAABrM-_GJlMuOIGD27ezIg8MAggK4hEzsJHpMZtfBJTvtmgvdZ81cw_5CTGZDAbk9nfSr8dpigdxbcLsNOFoDOuGCpGb8EJ4BT_Va8G4GkFDGdWjwwvu0cIdHN68pgckyGt730CJtlZUO2IbF4Xb2_915va_qQ==',NULL,NULL,'2999-01-01 00:00:00.000000',NULL);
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
INSERT INTO "requests" VALUES('discord','1',1,'i','general','7','gAAAAABrM-_GT7wKyHoT3n6Jse1WJDM1VO9FBgL659FXrDp5s6W-jv1TjZvn7d07Gb0HNW8Mv9MLKjelw1KvnX575ulPhBnerA6FdXAxrIrx8jcvnUCS0ZNze4BF4lwaKEH2kb8pxVaWdiZEcWGEuHGoPFjRlFtX-9yT9YdQP0SjROAEPlEYxDgKNarF2gmpIE8Yj-gcAvAx','answered','gAAAAABrM-_Go3-cPsxWhMzHomKYNdenOSguDNeyc6qUGP5blMJNuEwYox1i4XpbsyaTIteeBAPe7bKTqITp4LZNRHMjmHkxG4MxK_iMYzZg4H3pHfyY-n346LkbuLg4ZB0RzZ8hpR9M5dYicXO4Qwi5Ne2yVJPbl1MO2Q4PSv0G5zyk2N94--lmhYzqVQ-CWn8NN0CcZwb144O2LKv4xciiWFAhccsh_8UaHs0vOOjfyiB7SGnisgXAuxvxMVtSywwiax5GB8MbALJkWmPI1vbMqcW0kQpSu2HGgyGAmunFj0fohF0TJynXyve5Pf73KElUiUZ4eudyOX--8JhTIqdbnlqYZavdZyiWDOCgMRrhz08pA34fyUmI2LV9TF-nd-tMnTCNIQA7AZwx0yuAcHwz_xdChMmO_xAO6I1qWtFGu2g5_u1_qvc0PbQVhZirfCGonFrpsIQCeg4iI34TCWuzYYlFz6RpOXdo0HdAat4CXDTW3-hj4O6HcLIExPbOlHrB8cL-O3UMYIjfOafcx6Kx2xdTuc8EDCLxOSJhA8s1GGe8tQCustI9vBlWWNEUfdexBW8_0zXjdKe4IHemw7sEJQBK3H9Y750FdTUOCjJeWLtQm7xUZ0nphWjLS-OW8sMUyJ9mspi_0iMy1ILlg4AshsOaUDt45YqqvzHoPwVYsd1dbXH5zVMewAVWqF--Vx7bCN4fW4iw2eSV7qUvGC6nHY6UsAEn5NlxbFfz6UnmWCBPwpAteXk=',NULL,NULL,0,'2999-01-01 00:00:00.000000',NULL,NULL,0,NULL,NULL,NULL,NULL);
CREATE TABLE secrets (
	name VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('hash_key','gAAAAABrM-_GH2XN3ROQxlQEdRImuv5WL1Nq_9MKKIWKGd4Z0htCyuHwa8PkWFz_Bxu8C65lh27IYb-26p315y6Ey9Vq7lMIML_-LjvVlMUEEycN91rkuPIUXqTOwfJ-6PEVRntCtfEJ3_whREQrcyPWZ0pjE-_iiWJCVw1c2iyzWS9Rlz3LBSA=');
INSERT INTO "secrets" VALUES('encryption_salt','a2354ea95e95d9b325dfefe8585d236b');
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
