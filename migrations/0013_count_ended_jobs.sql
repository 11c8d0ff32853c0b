CREATE TRIGGER jobs_count_ended AFTER UPDATE OF nudge_at ON jobs
WHEN old.nudge_at IS NOT NULL AND new.nudge_at IS NULL
BEGIN
  INSERT INTO counters (name, value) VALUES ('ended:' || new.kind || ':' || new.state, 1)
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
END;
