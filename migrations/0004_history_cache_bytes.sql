CREATE TRIGGER history_cache_added AFTER INSERT ON history_cache BEGIN
  INSERT INTO counters (name, value) VALUES ('history_cache_bytes', NEW.bytes)
  ON CONFLICT (name) DO UPDATE SET value = value + NEW.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER history_cache_removed AFTER DELETE ON history_cache BEGIN
  UPDATE counters SET value = value - OLD.bytes WHERE name = 'history_cache_bytes';
END;
