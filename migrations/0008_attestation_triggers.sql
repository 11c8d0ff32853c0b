CREATE TRIGGER wallets_request_attestation AFTER UPDATE OF report_id, requested_at ON wallets
WHEN new.requested_at IS NOT NULL AND new.report_id IS NOT NULL
  AND (old.report_id IS NOT new.report_id OR old.requested_at IS NOT new.requested_at)
BEGIN
  INSERT INTO attestation_requests (wallet_id) VALUES (new.id) ON CONFLICT DO NOTHING;
END;
--> statement-breakpoint
CREATE TRIGGER wallets_check_attested AFTER UPDATE OF report_id ON wallets
WHEN old.report_id <> new.report_id
BEGIN
  UPDATE attested_reports SET needs_check = 1 WHERE wallet_id = new.id AND NOT needs_check;
END;
--> statement-breakpoint
CREATE TRIGGER attestations_add_report AFTER INSERT ON attestations WHEN new.kind = 'report'
BEGIN
  INSERT INTO attested_reports (report_id, wallet_id, needs_check)
    SELECT id, wallet_id, 1 FROM reports WHERE hash = new.subject ORDER BY id LIMIT 1
    ON CONFLICT DO NOTHING;
END;
--> statement-breakpoint
CREATE TRIGGER attestations_remove_report AFTER INSERT ON attestations WHEN new.kind = 'revocation'
BEGIN
  DELETE FROM attested_reports WHERE report_id IN (SELECT id FROM reports WHERE hash = new.subject);
END;
--> statement-breakpoint
INSERT INTO attestation_requests (wallet_id)
  SELECT id FROM wallets WHERE requested_at IS NOT NULL AND report_id IS NOT NULL
  ORDER BY requested_at DESC;
--> statement-breakpoint
INSERT INTO attested_reports (report_id, wallet_id, needs_check)
  SELECT min(reports.id), reports.wallet_id, 1
  FROM attestations JOIN reports ON reports.hash = attestations.subject
  WHERE attestations.kind = 'report'
  GROUP BY reports.hash;
