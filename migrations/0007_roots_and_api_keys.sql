CREATE TABLE `api_key_usage` (
	`key_id` integer NOT NULL,
	`rate_class` text NOT NULL,
	`minute` integer NOT NULL,
	`used` integer NOT NULL,
	PRIMARY KEY(`key_id`, `rate_class`)
);
--> statement-breakpoint
CREATE TABLE `api_keys` (
	`id` integer PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`name` text NOT NULL,
	`requests_per_minute` integer NOT NULL,
	`intents_per_minute` integer NOT NULL,
	`open_jobs` integer NOT NULL,
	`created_at` integer NOT NULL,
	`revoked_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `api_keys_hash_unique` ON `api_keys` (`hash`);--> statement-breakpoint
CREATE TABLE `attestation_requests` (
	`id` integer PRIMARY KEY NOT NULL,
	`wallet_id` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `attestation_requests_wallet_id_unique` ON `attestation_requests` (`wallet_id`);--> statement-breakpoint
CREATE TABLE `attested_reports` (
	`report_id` integer PRIMARY KEY NOT NULL,
	`wallet_id` integer NOT NULL,
	`needs_check` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `attested_reports_wallet` ON `attested_reports` (`wallet_id`);--> statement-breakpoint
CREATE INDEX `attested_reports_to_check` ON `attested_reports` (`report_id`) WHERE needs_check;--> statement-breakpoint
CREATE TABLE `report_proofs` (
	`report_id` integer PRIMARY KEY NOT NULL,
	`root` text NOT NULL,
	`proof` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `report_roots` (
	`id` integer PRIMARY KEY NOT NULL,
	`root` text NOT NULL,
	`report_count` integer NOT NULL,
	`last_report_id` integer NOT NULL,
	`created_at` integer NOT NULL
);
