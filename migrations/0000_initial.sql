CREATE TABLE `season_heads` (
	`id` integer PRIMARY KEY NOT NULL,
	`season_id` text NOT NULL,
	`manifest_hash` text NOT NULL,
	`kind` text NOT NULL,
	`session` text NOT NULL,
	`position` integer NOT NULL,
	`head` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `season_heads_position` ON `season_heads` (`season_id`,`position`);--> statement-breakpoint
CREATE TABLE `season_results` (
	`public_key` text NOT NULL,
	`season_id` text NOT NULL,
	`name` text NOT NULL,
	`is_house` integer NOT NULL,
	`from_date` text NOT NULL,
	`to_date` text NOT NULL,
	`field_size` integer NOT NULL,
	`rank` integer,
	`score_bps` integer NOT NULL,
	`percentile` integer,
	`control_score_bps` integer,
	PRIMARY KEY(`public_key`, `to_date`, `season_id`)
);
--> statement-breakpoint
CREATE TABLE `seasons` (
	`id` text PRIMARY KEY NOT NULL,
	`first_day` text NOT NULL,
	`status` text NOT NULL,
	`due_at` integer,
	`trouble` text,
	`summary` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `seasons_newest` ON `seasons` (`first_day`,`id`);--> statement-breakpoint
CREATE INDEX `seasons_by_status` ON `seasons` (`status`,`first_day`,`id`);--> statement-breakpoint
CREATE INDEX `seasons_due` ON `seasons` (`due_at`) WHERE due_at is not null;--> statement-breakpoint
CREATE TABLE `attestations` (
	`kind` text NOT NULL,
	`subject` text NOT NULL,
	`position` integer NOT NULL,
	`chain_id` integer NOT NULL,
	`uid` text NOT NULL,
	`tx_hash` text NOT NULL,
	`attester` text NOT NULL,
	`schema_uid` text NOT NULL,
	PRIMARY KEY(`kind`, `subject`, `position`)
);
--> statement-breakpoint
CREATE TABLE `agent_links` (
	`public_key` text PRIMARY KEY NOT NULL,
	`agent_id` text NOT NULL,
	`wallet` text NOT NULL,
	`linked_at` integer NOT NULL,
	`message` text NOT NULL,
	`wallet_signature` text NOT NULL,
	`key_signature` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `agent_links_agent` ON `agent_links` (`agent_id`,`linked_at`);--> statement-breakpoint
CREATE TABLE `agents` (
	`ordinal` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`registry` text NOT NULL,
	`chain_id` integer NOT NULL,
	`owner` text,
	`wallet` text,
	`uri_hash` text,
	`file_state` text DEFAULT 'none' NOT NULL,
	`file_url` text,
	`file_error` text,
	`file_failures` integer DEFAULT 0 NOT NULL,
	`file_due_at` integer,
	`name` text,
	`name_words` text,
	`description` text,
	`services` text,
	`x402_support` integer,
	`hidden_text_hash` text,
	`link_nonce` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `agents_id` ON `agents` (`id`);--> statement-breakpoint
CREATE INDEX `agents_wallet` ON `agents` (`wallet`);--> statement-breakpoint
CREATE INDEX `agents_owner` ON `agents` (`owner`);--> statement-breakpoint
CREATE INDEX `agents_file_due` ON `agents` (`file_due_at`) WHERE file_due_at is not null;--> statement-breakpoint
CREATE TABLE `census_cursors` (
	`name` text PRIMARY KEY NOT NULL,
	`position` integer NOT NULL,
	`block_number` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `diff_baselines` (
	`address` text PRIMARY KEY NOT NULL,
	`job_id` text NOT NULL,
	`snapshot` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `diff_checks` (
	`address` text PRIMARY KEY NOT NULL,
	`checked_at` integer NOT NULL,
	`outcome` text NOT NULL,
	`job_id` text,
	`snapshot` text
);
--> statement-breakpoint
CREATE TABLE `diff_code_reads` (
	`address` text PRIMARY KEY NOT NULL,
	`job_id` text NOT NULL,
	`has_code` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `address_lists` (
	`name` text PRIMARY KEY NOT NULL,
	`version` text,
	`settled_version` text,
	`address_count` integer DEFAULT 0 NOT NULL,
	`bad_row_count` integer DEFAULT 0 NOT NULL,
	`refreshed_at` integer,
	`location_hash` text,
	`error` text
);
--> statement-breakpoint
CREATE TABLE `contracts` (
	`chain_id` integer NOT NULL,
	`address` text NOT NULL,
	`seen_at_block` integer NOT NULL,
	`verified` integer NOT NULL,
	`checked_at` integer NOT NULL,
	PRIMARY KEY(`chain_id`, `address`)
);
--> statement-breakpoint
CREATE INDEX `contracts_unverified` ON `contracts` (`checked_at`) WHERE verified = 0;--> statement-breakpoint
CREATE TABLE `list_shards` (
	`list` text NOT NULL,
	`version` text NOT NULL,
	`suffix` text NOT NULL,
	`addresses` text NOT NULL,
	PRIMARY KEY(`list`, `version`, `suffix`)
);
--> statement-breakpoint
CREATE TABLE `sampled_facts` (
	`chain_id` integer NOT NULL,
	`wallet` text NOT NULL,
	`json` text NOT NULL,
	PRIMARY KEY(`chain_id`, `wallet`)
);
--> statement-breakpoint
CREATE TABLE `touches` (
	`address` text NOT NULL,
	`wallet_id` integer NOT NULL,
	PRIMARY KEY(`address`, `wallet_id`)
);
--> statement-breakpoint
CREATE INDEX `touches_wallet` ON `touches` (`wallet_id`);--> statement-breakpoint
CREATE TABLE `history_cache` (
	`chain_id` integer NOT NULL,
	`address` text NOT NULL,
	`revision` integer NOT NULL,
	`part` integer NOT NULL,
	`version` integer NOT NULL,
	`used_at` integer NOT NULL,
	`bytes` integer NOT NULL,
	`data` text NOT NULL,
	PRIMARY KEY(`chain_id`, `address`, `revision`, `part`)
);
--> statement-breakpoint
CREATE INDEX `history_cache_used` ON `history_cache` (`used_at`);--> statement-breakpoint
CREATE TABLE `counters` (
	`name` text PRIMARY KEY NOT NULL,
	`value` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`chain_id` integer NOT NULL,
	`address` text NOT NULL,
	`lane` text NOT NULL,
	`client` text,
	`state` text NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`not_before` integer NOT NULL,
	`nudge_at` integer,
	`lease_id` text,
	`checkpoint` text,
	`progress` text,
	`error` text,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `jobs_open_subject` ON `jobs` (`kind`,`chain_id`,`address`) WHERE nudge_at is not null;--> statement-breakpoint
CREATE INDEX `jobs_overdue` ON `jobs` (`nudge_at`) WHERE nudge_at is not null;--> statement-breakpoint
CREATE INDEX `jobs_oldest` ON `jobs` (`created_at`) WHERE nudge_at is not null;--> statement-breakpoint
CREATE INDEX `jobs_by_client` ON `jobs` (`client`) WHERE nudge_at is not null and client is not null;--> statement-breakpoint
CREATE INDEX `jobs_ended` ON `jobs` (`state`,`updated_at`) WHERE nudge_at is null;--> statement-breakpoint
CREATE TABLE `switches` (
	`name` text PRIMARY KEY NOT NULL,
	`is_on` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tasks` (
	`name` text PRIMARY KEY NOT NULL,
	`started_at` integer NOT NULL,
	`not_before` integer NOT NULL,
	`succeeded_at` integer,
	`error` text
);
--> statement-breakpoint
CREATE TABLE `rankings` (
	`list` text NOT NULL,
	`score` integer NOT NULL,
	`coverage` integer NOT NULL,
	`tx_count` integer NOT NULL,
	`subject` text NOT NULL,
	`summary` text NOT NULL,
	`wallet_id` integer NOT NULL,
	PRIMARY KEY(`list`, `score`, `coverage`, `tx_count`, `subject`)
);
--> statement-breakpoint
CREATE TABLE `reports` (
	`id` integer PRIMARY KEY NOT NULL,
	`wallet_id` integer NOT NULL,
	`sequence` integer NOT NULL,
	`hash` text NOT NULL,
	`generated_at` integer NOT NULL,
	`score` integer,
	`summary` text NOT NULL,
	`details` text NOT NULL,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `reports_hash` ON `reports` (`hash`);--> statement-breakpoint
CREATE UNIQUE INDEX `reports_wallet` ON `reports` (`wallet_id`,`sequence`);--> statement-breakpoint
CREATE TABLE `swept_pages` (
	`chain_id` integer NOT NULL,
	`page` integer NOT NULL,
	`checked_at` integer NOT NULL,
	`checked_block` integer NOT NULL,
	PRIMARY KEY(`chain_id`, `page`)
);
--> statement-breakpoint
CREATE TABLE `wallets` (
	`id` integer PRIMARY KEY NOT NULL,
	`chain_id` integer NOT NULL,
	`address` text NOT NULL,
	`agent_count` integer DEFAULT 0 NOT NULL,
	`state` text DEFAULT 'pending' NOT NULL,
	`report_id` integer,
	`grade` text,
	`requested_at` integer,
	`due_at` integer DEFAULT 0,
	`error` text,
	`graded_at` integer,
	`graded_block` integer,
	`nonce` integer,
	`expires_at` integer,
	`basis` text,
	`is_swept` integer DEFAULT false NOT NULL,
	`checked_at` integer,
	`checked_block` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `wallets_address` ON `wallets` (`address`,`chain_id`);--> statement-breakpoint
CREATE INDEX `wallets_due` ON `wallets` (`due_at`) WHERE due_at is not null;