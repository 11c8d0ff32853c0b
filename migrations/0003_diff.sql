CREATE TRIGGER diff_baselines_never_updated BEFORE UPDATE ON diff_baselines
BEGIN
  SELECT RAISE(ABORT, 'A baseline is never changed');
END;
--> statement-breakpoint
CREATE TRIGGER diff_baselines_never_deleted BEFORE DELETE ON diff_baselines
BEGIN
  SELECT RAISE(ABORT, 'A baseline is never changed');
END;
--> statement-breakpoint
-- INSERT OR REPLACE deletes the row in its way without firing the trigger above.
CREATE TRIGGER diff_baselines_never_replaced BEFORE INSERT ON diff_baselines
WHEN EXISTS (SELECT 1 FROM diff_baselines WHERE address = NEW.address OR rowid = NEW.rowid)
BEGIN
  SELECT RAISE(ABORT, 'A baseline is never changed');
END;
