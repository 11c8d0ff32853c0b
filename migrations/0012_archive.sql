CREATE TABLE `archive_queue` (
	`id` integer PRIMARY KEY NOT NULL,
	`report_id` integer NOT NULL
);
--> statement-breakpoint
CREATE TRIGGER wallets_archive_report AFTER UPDATE OF report_id ON wallets
WHEN old.report_id <> new.report_id
BEGIN
  INSERT INTO archive_queue (report_id) VALUES (old.report_id);
END;
--> statement-breakpoint
CREATE TRIGGER report_proofs_archive AFTER INSERT ON report_proofs
BEGIN
  INSERT INTO archive_queue (report_id)
    SELECT reports.id FROM reports JOIN wallets ON wallets.id = reports.wallet_id
    WHERE reports.id = new.report_id AND wallets.report_id <> reports.id;
END;
--> statement-breakpoint
INSERT INTO archive_queue (report_id)
  SELECT reports.id FROM wallets CROSS JOIN reports ON reports.wallet_id = wallets.id
  WHERE reports.id <> wallets.report_id;
