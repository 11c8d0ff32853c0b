CREATE TRIGGER jobs_count_insert AFTER INSERT ON jobs WHEN new.nudge_at IS NOT NULL
BEGIN
  INSERT INTO counters (name, value) VALUES ('jobs:' || new.lane, 1)
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
END;
--> statement-breakpoint
CREATE TRIGGER jobs_count_update AFTER UPDATE OF lane, nudge_at ON jobs
WHEN old.lane <> new.lane OR (old.nudge_at IS NULL) <> (new.nudge_at IS NULL)
BEGIN
  UPDATE counters SET value = value - 1 WHERE name = 'jobs:' || old.lane AND old.nudge_at IS NOT NULL;
  INSERT INTO counters (name, value) SELECT 'jobs:' || new.lane, 1 WHERE new.nudge_at IS NOT NULL
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
END;
