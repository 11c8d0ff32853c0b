-- The leaderboard stays with tr-1.0 until its reports have been replaced.
INSERT INTO switches (name, is_on) SELECT 'leaderboard:tr-1.0', 1 WHERE EXISTS (SELECT 1 FROM reports);
--> statement-breakpoint
-- The rows for the filter by kind of account.
INSERT INTO rankings (list, score, coverage, tx_count, subject, summary, wallet_id)
SELECT list || ' ' || (summary ->> 'account'), score, coverage, tx_count, subject, summary, wallet_id
FROM rankings;
