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
--> statement-breakpoint
CREATE TRIGGER wallets_count_insert AFTER INSERT ON wallets
BEGIN
  INSERT INTO counters (name, value) VALUES ('wallets:' || new.state, 1)
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
  INSERT INTO counters (name, value) SELECT 'grade:' || new.grade, 1 WHERE new.grade IS NOT NULL
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
END;
--> statement-breakpoint
CREATE TRIGGER wallets_count_state AFTER UPDATE OF state ON wallets WHEN old.state <> new.state
BEGIN
  UPDATE counters SET value = value - 1 WHERE name = 'wallets:' || old.state;
  INSERT INTO counters (name, value) VALUES ('wallets:' || new.state, 1)
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
END;
--> statement-breakpoint
CREATE TRIGGER wallets_count_grade AFTER UPDATE OF grade ON wallets WHEN old.grade IS NOT new.grade
BEGIN
  UPDATE counters SET value = value - 1 WHERE name = 'grade:' || old.grade;
  INSERT INTO counters (name, value) VALUES ('grade:' || new.grade, 1)
    ON CONFLICT (name) DO UPDATE SET value = value + 1;
END;
--> statement-breakpoint
CREATE TRIGGER wallets_never_go_back BEFORE UPDATE OF graded_block ON wallets
WHEN new.graded_block < old.graded_block
BEGIN
  SELECT RAISE(ABORT, 'A report pinned at a later block is current');
END;
