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
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889614.650621','C0000003',1,'U0000002','gAAAAABrOOCO3JRpfRdfT0uVGP4tXgRA-gXv12m-hrt0NRBmlWXftaR85ENZ3FYTioG5QozYy5hs85-ojhNQggO8g6bwCJ5sQA==','2027-01-02 11:33:34.650621',1,'2027-01-02 11:33:34.675730','open','flagged','gAAAAABrOOCOMHB2MJCXbFFTrFsEQx-Z5R8zZ8JGjaxJ2dO_2bSL5SPUFFqihBRVMxCw6qw53WsOaYcVoFs0jjipTAas_a_6GhS1R_8fzxVkCv2bK14yzbQ_e6pfl443Ma2vhvevrODRAzSY0R003SzcHyW1jvrZPW5vyNUzYmBstH8lN8Zda7mFesuDTNqHvXg-PjoL09ou',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889614650621',9.89974389821899514174e+00,6.85468741358271627106e-01,9.92344681276135709424e+00,0,'encoder+openai/loopback','b2003f40+b71c1abe','rewritten',1,'encoder+openai/loopback@b2003f40+b71c1abe agents=AL,AR,LL,LR tau=1 k=3 halved=True',NULL,'gAAAAABrOOCOACuKIWU8xm0U9_p3vZ8QayHbBJa4uyce3kXoUvcjlsNEbWxPEsH0Utkq8PMKTS0qgdFhirYTMX2tpowFBYUC0Bwa8paeA9pyh-peR9w3XbLyWGIfejDckxtRdS45FPFudkuTLLQOjQR4hc2TbCzvS9oT_kYgN2x6VGPpWU7Ou7DCQ8uHRfHaMt1Tn_dIi6R68ta6SLJSBXo1UR3Pd8M6KqLyLWElWwsRJy17ud0r-RtwnkRdm7ArRrMHjZdsmty5N9n_WT9Jwd81kcCZQEd4TPlN_vs3ZDYjShzH0CL50QC9xuzNKR_5yqori6-Skj7Nq2AHGkRobzurwODu0NQfROQTYV209wAm7HtJORlqwK7vKxzrBcxTuaMMtU-38F2pMJq331hr8sZv7phaSPWtfl9_V9yWDgZ3SLRWAQZtz5aor8RL_sy-ozdrY79CYAzlgpBji4v7TELnmfNnm0ZNtVzwqTSkbkdHzYcTKd4NjJDFsNFD5nZnb2yitRjRVjwoPgEpXf6USgwNOKepsri4wWNfTwIWbTEjkWoBSI2DaZ8xNmbMVr9WQC1cXRzz40fCgXiS8-Pj_T2H1QF3nFHTXf07SmWEXPp9WIpRz4T-DzV2K9ssNhpq2xJyi0plhVzCeKRiOjxKT-7bA5ERTOJtM7nlQS9LHoeVZFB5hUw1gmSbsz8v2FSTZUkuwHm_i1rPz0HOPtMUtaiEz-KGlFk_SE99XS3TaWM9V4vEci_r5yKR3jyBMhioj7myP9knP1wQAGbGFGJdJ65B5G_wGKhISMiH49N_uaI4xqGFMxa24q7euL-8Qt7SE7w6rCvKwYX8yL8iWxX6FD0V3CKBoGcrf4a_k9My1WrzeBYg35SLlRXpwHXttPJp4pqG2AZxWS3356u4w35WK9rn3QoLZQQChKD8hB--x3xAcSVIuQPw7PcRC7dkrNUg1eTtTM_cs2I_8UTOyvOe-YrkznQseG697-4VUa7vErUtFEe5j6NqCpmnS6KrwAZH9ggeZ7O7MGTKnWvTpo00W_3Z2HbtNC9kbL278EM3FUkMLvgbue_ekUG10qFxRsRt4REEzFJ2OQEvZbR8CkN_bIpOeH-jZOljvO_5WAbAkXeEkAPxo0EHZqH6g-w8D053-e5fgeGRMgrbd54HohPy05mgxBC8RH2TKQoli7NVV4WXjs-ocwQQrHiHcprYcXfJsRtr_VpzeX6mXDDwoO9kCogtnWu92QtZD57rO-5rH0FXk_2S3zWdZBPQbrva5GeQlT8PQJjLSR2D',1.19840839385842579112e+00,-1.57906974519902543185e+00,7,700,70,NULL,5,5,'C0000005','1798889614.785919',NULL,NULL,'flag',NULL,'62130e0ff067b785745673ba9416e3a5',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','gAAAAABrOOCOWR4RZ6__bG6qhjjQPce0_z6Q7qAfYHZYpS5J_Q5ruDZaNDMoE5uZSLiJ4iYazuJmPt36BuDmIIWo1dh5jEDnsPgGHqgujbUTW0tjmDE6PeOYGZyqTDYwQTajUkDTfqzDu4xhrRH1nYM0aXhuyjFrBIehedXueL5dRSiQLJ1UHWL_YhiJr3T3G1cpZsDgSHCgYPXa94e5jfcc_lH_tBjp7SV1ctidH_uKRv16RZEIHzBVRqtyEHSZP_xVpF0JAaKg',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-9.92344681276135709424e+00,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889614.883895','C0000003',1,'U0000002','gAAAAABrOOCOuAV6o4Ejdq9vP_MP4_dNuESWC202XrUQ8i5vqTJPDvod7aofhht3kfgLEZsDfkzNVysqUdtlhyfRss-b81vgXA==','2027-01-02 11:33:34.883895',2,'2027-01-02 11:33:34.898403','open','flagged','gAAAAABrOOCOT5DllhkBlFEpx3JHby6cUBkSKjj5Sh6pb1aivWWC0Kr3SMU_ACJvKfwlTx9PGkDCrSEzykLytfLr_eObPgXRSU-KN4bp_FZI2J4zhM6L2hpmxGcr5spmNjCXC2qYIzDuY15a_zVWnpropXAEpikSAHc-1KZ6V9Vutf9JQ04l4GA=',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889614883895',9.29887435976051257568e+00,3.66456045665027208002e+00,9.99490208551621250876e+00,1,'encoder+openai/loopback','b2003f40+b71c1abe','abusive',1,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,1,1,'C0000005','1798889614.934853',NULL,NULL,'flag',NULL,'b48856e4d3b04478f0d40c1ea55465bd',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-5.09994902085516230291e+02,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889615.017268','C0000003',1,'U0000002','gAAAAABrOOCPthrlTRgXifLnhextn4ZwH9yRtXerRKfnqBbeXoZ79O9qnPWGsMgqYrhB9u9f-HpCw-xTtsFswhTCTT3Su2nNsg==','2027-01-02 11:33:35.017268',3,'2027-01-02 11:33:35.028650','open','flagged','gAAAAABrOOCPr4bWdFmmo-bNiiwESdKQdlVNc1N7wZrdO3Hf2QTf8rUk8Sf66nXFHLJEG1nKQ1MFl1aHZQZt0pI9mV6Uxpx2DIVHjhNuK3shsr2dTUtkuBygzfNMFOmJd62C5AhHkSwd29UVoy6Z1TjQ9wRMyjl35Jl0hN9AZ5cOJ87YOsGXHks=',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889615017268',2.50082491815891816422e-01,9.95542159636476320372e+00,9.95856216599960575308e+00,1,'encoder+openai/loopback','b2003f40+b71c1abe','abusive',1,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,1,1,'C0000005','1798889615.052204',NULL,NULL,'flag',NULL,'9f1399a102123b655c44ae5d18f8025d',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-1.09958562165999609307e+02,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889615.142893','C0000003',1,'U0000002','gAAAAABrOOCPAS4ei6h4kwSLYa2SH9kv812JbVz--qYWhLa3HS_BqwzxJux4ip5e_t_HCMvD6m3Z9kfSwJG5LaXz9pIK7GMOVA==','2027-01-02 11:33:35.142893',4,'2027-01-02 11:33:35.153512','open','flagged','gAAAAABrOOCPVIf0k8mjg7UiBZFsML1ObbONy9R7gPogX2rsNHldwGpqzBKM46bDoMg0uAV6j_XYk282LiZuiAhTQ31BxWPbM7C5TqUO4RVt3zV_LxuGetDd08dEpRHkyFpB8v0XoeL4',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889615142893',0.0,0.0,0.0,0,'encoder+openai/loopback','b2003f40+b71c1abe','on_request',1,NULL,NULL,NULL,NULL,NULL,0,0,0,0.0,4,4,'C0000005','1798889615.179106',NULL,NULL,'phrase',NULL,'980e3b46486352fee83b6d85bd95b63f',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,0,NULL,NULL,NULL,'gAAAAABrOOCPw2LtBvUzPUxAu5j8j3mgCJCDtPojma5-VsbSm-RgqXkSz5OfxL-yp1qwfaVgWagvpTWPg9si_-aUxzif0QX-7w==',NULL,NULL,NULL,NULL,0.0,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889615.261777','C0000003',1,'U0000002','gAAAAABrOOCPaoPay2JrMapBjfnXEaFT9yY8twDqRsG0CVTI6mgh1K5K-DEvOZnRjfrSRaFNO1oTih1DIdMdiPp7UcJafeDh0Q==','2027-01-02 11:33:35.261777',5,'2027-01-02 11:33:35.350593','open','flagged','gAAAAABrOOCPFBJPMVLYEDLc8bsVs_BYKqPbxaKfBxxijhiNZyt_vXK-nUNgu9Uh5PoS6ZMBbCwyhdj6iR9F5ZO5lQCreZ1yfoRzQAYgnDBef63IN04KndI=',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889615261777',0.0,0.0,0.0,0,'','','failed',0,NULL,'The model refused the text or gave an empty reply.',NULL,NULL,NULL,0,0,0,0.0,3,3,'C0000005','1798889615.366095',NULL,NULL,'unscored',NULL,'2cbd37b6dd049ef218cd416ca0ab952e',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,0,1,NULL,0,0,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0.0,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889615.469665','C0000003',1,'U0000002','gAAAAABrOOCPU8Fdw72rvMgTvGjaPokA3dxnEJHAKA5L7SqWwT0oKSM1HWsaQkm4T9r0_UXC6WC8SczCxu6WI8fVgGnEBDCixQ==','2027-01-02 11:33:35.469665',6,'2027-01-02 11:33:35.494826','open','flagged','gAAAAABrOOCPpP-VZvVTu_6KUM6DXBEN-NW1aaScF-QZUq_KbOXoeIhaK_c1d73bQ4Zb_m8W2rTfe3pPXbRwey7q_5QlrlTzMQi_M7D9sZbfnIRk25lDyVc=',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889615469665',0.0,0.0,0.0,0,'encoder+openai/loopback','b2003f40+b71c1abe','already_neutral',1,'encoder+openai/loopback@b2003f40+b71c1abe agents=AL,AR,LL,LR tau=1 k=3 halved=True',NULL,'gAAAAABrOOCPulEmRme-f7yEBK0lgeTwOjoqhd6aRRD0ldwpCvRe08SnlnjBMYwiHQ16cQCfyYmz93AYhzmktWws4Zm1P0yqgHGVcM2qxsF1WrmcrklhzuRmdy-6xvOSJwnlnX7NpuSyOqLAhBpoDFgdq9Hx9w6Hwm0FhPlHcimPKL6jUQqZcS5jCrGpaxnsOWlvG_eXOktpscruliDlEpaLLodRuIiIQc-_7KCP_GB8VIjL5p5nCEXToaLloR5oj5nBPbBKGnLvD76nY9Q9s4vbl7CTihzievtqPxK96-uti9EYv18F8s0nIALEYiQ6cXtiiwOkwMGx',NULL,NULL,1,100,10,NULL,5,5,'C0000005','1798889615.539315',NULL,NULL,'report','2027-01-02 11:33:35.495522','a14fa0359c87b9a2dd3030dc697a61e5',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'explained','gAAAAABrOOCPiGpKyVKTtIt_IBqbYl-Zhkvh_2Agwbfy0jq0BcHMcdKExqHpAx0yzZTSD9jnzYl04tCMZ-bm0j1MjWy1ZIL-Q571hSR-PgjSue9RgoAXAPR1y8-PBvCPOT0T_Bz-g7l9PrASVZh2QQzl1SSMUnxnIQ==',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0.0,0,0,0,0);
INSERT INTO "cases" VALUES('slack','T0000001','C0000003','1798889615.666006','C0000003',2,'U0000002','gAAAAABrOOCPzInO6HmX9iIMMmYHFqHX2K9JHNaofGzD0149ys0YSmxJbyfQqEqHh1xFoOAEPu6ZRnRAQj2e_bHGBMPselo0Hw==','2027-01-02 11:33:35.666006',7,'2027-01-02 11:33:35.679316','open','cleared','gAAAAABrOOCPU6AOX1DXiPfw9rUtHKfC1VIYec_ZnzvtWvaIqO5hpqyTriYXms4oMR5mcI9n0a8kDwAYKRqDJ94_kMUkIFitQCaBul1HHsJi5EbgO5JQSgQEElo-fqQJpOrduZzpC2e4jJOyE_bXrBT_B-3vdkhwlA==',NULL,'http://127.0.0.1:40297/archives/C0000003/p1798889615666006',1.9010065871786563374e+00,-5.88638702699422533548e-01,1.99005566927468180438e+00,0,'encoder+openai/loopback','b2003f40+b71c1abe','waiting',2,NULL,NULL,NULL,NULL,NULL,7,700,70,NULL,6,6,'C0000005','1798889615.734753',NULL,NULL,'flag',NULL,'3b5e30a92dd6e36570d46eeba7386938',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL,NULL,0,1,1,NULL,0,0,'waiting',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-02 11:33:35.889753',NULL,0,0,0,0);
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
INSERT INTO "channels" VALUES('slack','T0000001','C0000003',1,NULL,NULL,'2027-01-02 11:33:34.645695','2027-01-02 11:33:35.616811','{}');
CREATE TABLE "communities" (
	platform VARCHAR NOT NULL, 
	community_id VARCHAR NOT NULL, 
	review_channel_id VARCHAR, 
	created_at DATETIME NOT NULL, 
	removed_at DATETIME, 
	chosen JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_communities PRIMARY KEY (platform, community_id)
);
INSERT INTO "communities" VALUES('slack','T0000001','C0000005','2027-01-02 11:33:34.616104',NULL,'{"watched_phrases": ["lizard party"], "incident_posts": 100}');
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
INSERT INTO "pending_posts" VALUES('slack','T0000001','C0000003','1798889615.261777','C0000003',1,'U0000002','gAAAAABrOOCP_BqUeEQ8j-pH6XpuC7bQDajMWAEQ3s8JsKiqpEZZvUGR5mRSafEnMTkwLJ18pPIXsU0hjEym9MyUXSydXmUn1w==','2027-01-02 11:33:35.261777',5,'gAAAAABrOOCP9ViAOfE-z43JYFGjlw9GIJJ6nqNaIHRfNG7NFBTLKYAc13HbWrhq4Wlf8fqYve0hFcJWqqynZhCuMgFnabT526g7v0uB9hUVPgtdUXi1B0c=',NULL,'The model refused the text or gave an empty reply.','2027-01-09 11:33:35.269208',NULL,NULL);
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
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889614.650621','C0000003','2027-01-02',1,NULL,'72a33f3cdc3614df67726181c952bca7','flagged',9.89974389821899514174e+00,6.85468741358271627106e-01,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:34.667867');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889614.883895','C0000003','2027-01-02',1,NULL,'fb4ba794485d73a131df095f55f8a7d0','flagged',9.29887435976051257568e+00,3.66456045665027208002e+00,1,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:34.894393');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889615.017268','C0000003','2027-01-02',1,NULL,'9c611e215f99b2a1a4efea890b1f2608','flagged',2.50082491815891816422e-01,9.95542159636476320372e+00,1,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:35.025322');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889615.142893','C0000003','2027-01-02',1,NULL,'8f43f29691ebf2891809baf649fe8c8e','flagged',0.0,0.0,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:35.149820');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889615.261777','C0000003','2027-01-02',1,NULL,'4e1236cbb8fa4514d89f64daa0c4b214','failed',NULL,NULL,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:35.269167');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889615.469665','C0000003','2027-01-02',1,NULL,'33d0ae475311ff954c8ab5ba898674ac','screened',NULL,NULL,0,NULL,'2027-02-06 11:33:35.475564');
INSERT INTO "receipts" VALUES('slack','T0000001','C0000003','1798889615.666006','C0000003','2027-01-02',2,'2027-01-02 11:33:35.876726','71ad02190733d65d6c527d79a90e71cc','scored',1.9010065871786563374e+00,-5.88638702699422533548e-01,0,'encoder+openai/loopback@b2003f40+b71c1abe','2027-02-06 11:33:35.884971');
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
INSERT INTO "requests" VALUES('slack','T0000001',1,'trigger0000041','C0000003','U0000002','gAAAAABrOOCPyiUWwSIoF7YsU9tmRfBjIfrj7k78JeN7BFGQvoBGMDtkxYOKy8-c2SuZqsrbqUrHGgWVtdp3ZIqkcqVq9GbqLeYD3SyHrAHaCqy2wNB5Njf609ByVLZbo4ZuyTYm_ea5MeacGqvqyXwR5lNzH0uYIiZapgFTvHBb_PERCl8pPq6WLWO6pLLGrSqepqZYY4oR','answered','gAAAAABrOOCQnSgtbSetqLwzqlau5z4IZVot565tvD7MeiMyMMlLhAsF2HZDB-ihPee9Xgi71OPhtD5ehZ8b1FEAWWkntXBNqBr49qq9LkdDxZgt6b7mqMHI4Ec8orcx8IngBou5_clO9uEh9hYkid7RoJGsiO_siVBpI3yCc7yzhoGuCsNyKH_BBOdz3KPTcjadPTtO41JnHwOln_Y50MX38SGGuOAbklhE7GqXP775rYipb2nmHEPQyrRAkZu2_b74EGRmMXRudd_4z7jDC28BUhT1GgDpOSoYy5rSvrRjvKkuxQkXmBTKwI7doiRQMs0ybc8iyUL8k6HW1bgkDz1z-yX9r61Cu9SqyG4j4h4H0on9meAdNt7Eyx40eE8ax0NigvDXD8FgLtF6xdJoUfxjDxouue9ucwwTp0RXrkAGZ82v9mEAx9ssxxqkdJLjZ22E_czJO7jW6yAEw6sXBsMDkCMvJoNAmZj_9ONwa2cNysivxlB85XIF7tAa6q7g9rJG8aAOPQDYqXK7lEFqRmnCqduwpuUh_4TNnDCp8CIag8nuFuCMFZ-DfoCDuVfDoXOrHFOqKmERca9o_XwW4p0NfyX7Iv4iZ9CGWI-ZmmJxgA4feiez7Min8uS8vLxlM9P6HxoZyjoLjKww0d1v0wqIAKLZ742uQNT_oOXcTiH5NoUxGv1ywvN182nflOHUFhKp92DEw1QmmVpf_bvk-o9qn2dCL4bmrdm3HFRNnvcUFaakzs2ql0W9CRc24aNDmSo262PYnU1nhuGs91I3RDz4vR1TjWOworKUFZWqre6aN-Z8nTuFhZAHsv8V0C74mvWFUvAtMbcxRMu3k2mrm4coyPttnya7RSvsvyVcLXKuepNsVwEHnw4Kap6CImzyW4PNPblA_ca-8VDv5F9_rDExPVDfx03v1symEV9bowUyhCz5JMHYC-seLo6pQ9Mk--R217Pipix-UN_GHgywrH5YEPt99el9hlOIbZpbKrYUsu3VxbGX86rRpR2aAoXu8pzUBhqbCVnRLoYYL-i6CGBVOLKF-_YQpboEpn6P2U7GkqZTWiozReBqN5qqoTNvdqVsBDybkRk1NTt7eg4YCWOSsp5ef68eFfQ6VcVvHGfewNzriSV-TWSUJn9qWTNiReFDiZZP_E5e2TzllcoZimu5x2SOfBpTqB0qdSaTIAa9KzDFDk4HmZRrExVaGvkaf1zLD3bhXpXB82H3Qur3z-HifOqUmcEFJ3IbLncWUp26qGzb1u9y-HWvf1NknCavTtsCP41iP1AB',NULL,NULL,3,'2027-01-03 11:33:35.930477',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE secrets (
	name VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	CONSTRAINT pk_secrets PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('hash_key','gAAAAABrOOCO-dJ-KzMbajPAxAUGNUGqQNasUc0YTfLzI18MP_IUi4EodkHeHrS35Z34hXDD-JlNFltBXEwj8ewZUJUH9eW2F9JWkMAMOzFbrd3MD7ErDtcWYW4v7l8rlxWWbBy8LBG7W-Si3yLq_OcQPz4RMqkLuc3JTxUulOZzV7H5DRWxLQg=');
INSERT INTO "secrets" VALUES('encryption_salt','179ad5c0ac78eec068fb57dbec65cd93');
INSERT INTO "secrets" VALUES('rebuilt_at','2027-01-02T11:33:34.554297+00:00');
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
INSERT INTO "throttled_uses" VALUES('slack','T0000001',1,'6cef31f3e9d783f121b907410953d544','2027-01-02 12:33:35.492803');
INSERT INTO "throttled_uses" VALUES('slack','T0000001',2,'4363b704a2a232a5db42432977ecff6f','2027-01-02 12:33:35.930721');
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
