CREATE TABLE `import_steps` (
	`step` integer PRIMARY KEY NOT NULL,
	`export_id` text NOT NULL,
	`position` integer NOT NULL,
	`is_finished` integer NOT NULL
);
