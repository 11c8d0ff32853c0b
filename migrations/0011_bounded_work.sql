CREATE TABLE `client_calls` (
	`day` integer NOT NULL,
	`client` text NOT NULL,
	`calls` integer NOT NULL,
	PRIMARY KEY(`day`, `client`)
);
--> statement-breakpoint
CREATE TABLE `source_checks` (
	`name` text PRIMARY KEY NOT NULL,
	`url_hash` text NOT NULL,
	`checked_at` integer NOT NULL,
	`answered_at` integer,
	`fault` text
);
--> statement-breakpoint
ALTER TABLE `jobs` ADD `calls` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `wallets` ADD `forget_at` integer;--> statement-breakpoint
CREATE INDEX `wallets_to_forget` ON `wallets` (`forget_at`) WHERE forget_at is not null;--> statement-breakpoint
CREATE TRIGGER wallets_deleted AFTER DELETE ON wallets
BEGIN
  DELETE FROM reports WHERE wallet_id = old.id;
  DELETE FROM touches WHERE wallet_id = old.id;
  UPDATE counters SET value = value - 1 WHERE name IN ('wallets:' || old.state, 'grade:' || old.grade);
END;
