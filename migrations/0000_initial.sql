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
CREATE INDEX `jobs_open` ON `jobs` (`lane`,`nudge_at`) WHERE nudge_at is not null;--> statement-breakpoint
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
CREATE TABLE `reports` (
	`id` integer PRIMARY KEY NOT NULL,
	`wallet_id` integer NOT NULL,
	`hash` text NOT NULL,
	`generated_at` integer NOT NULL,
	`score` integer,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `reports_hash` ON `reports` (`hash`);--> statement-breakpoint
CREATE INDEX `reports_wallet` ON `reports` (`wallet_id`);--> statement-breakpoint
CREATE TABLE `wallets` (
	`id` integer PRIMARY KEY NOT NULL,
	`chain_id` integer NOT NULL,
	`address` text NOT NULL,
	`agent_count` integer DEFAULT 0 NOT NULL,
	`state` text DEFAULT 'pending' NOT NULL,
	`report_id` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `wallets_address` ON `wallets` (`address`,`chain_id`);