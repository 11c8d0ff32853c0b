CREATE TABLE `chain_progress` (
	`chain_id` integer PRIMARY KEY NOT NULL,
	`basis` text,
	`mark_from_id` integer,
	`scan` text
);
