-- An outer statement's conflict policy overrides a trigger's, so no statement here may conflict:
-- each inserts only what is missing.
CREATE TRIGGER agents_inserted AFTER INSERT ON agents
BEGIN
  INSERT INTO wallets (chain_id, address, agent_count)
    SELECT column1, NEW.wallet, 0 FROM (VALUES (8453), (1))
    WHERE NEW.wallet IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM wallets WHERE address = NEW.wallet AND chain_id = column1);
  UPDATE wallets SET agent_count = agent_count + 1 WHERE address = NEW.wallet;
  INSERT INTO counters (name, value)
    SELECT column1, 0 FROM (VALUES ('agents'), ('agents:' || NEW.registry), ('agents:without-wallet'))
    WHERE NOT EXISTS (SELECT 1 FROM counters WHERE name = column1);
  UPDATE counters SET value = value + 1 WHERE name IN ('agents', 'agents:' || NEW.registry);
  UPDATE counters SET value = value + 1 WHERE name = 'agents:without-wallet' AND NEW.wallet IS NULL;
END;
--> statement-breakpoint
CREATE TRIGGER agents_wallet_changed AFTER UPDATE OF wallet ON agents
WHEN OLD.wallet IS NOT NEW.wallet
BEGIN
  INSERT INTO wallets (chain_id, address, agent_count)
    SELECT column1, NEW.wallet, 0 FROM (VALUES (8453), (1))
    WHERE NEW.wallet IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM wallets WHERE address = NEW.wallet AND chain_id = column1);
  UPDATE wallets SET agent_count = agent_count - 1 WHERE address = OLD.wallet;
  UPDATE wallets SET agent_count = agent_count + 1 WHERE address = NEW.wallet;
  UPDATE counters SET value = value + (NEW.wallet IS NULL) - (OLD.wallet IS NULL)
    WHERE name = 'agents:without-wallet';
  DELETE FROM agent_links WHERE agent_id = NEW.id;
  UPDATE agents SET link_nonce = link_nonce + 1 WHERE ordinal = NEW.ordinal;
END;
--> statement-breakpoint
-- No registry burns an agent, and the totals above count on it.
CREATE TRIGGER agents_never_deleted BEFORE DELETE ON agents
BEGIN
  SELECT RAISE(ABORT, 'An agent is never deleted');
END;
--> statement-breakpoint
CREATE TRIGGER agent_links_inserted AFTER INSERT ON agent_links
BEGIN
  UPDATE agents SET link_nonce = link_nonce + 1 WHERE id = NEW.agent_id;
END;
--> statement-breakpoint
-- The rowid is the agent's ordinal. Hidden names are left out. For a prefix of a length that has no
-- index, FTS5 merges every match in memory before it gives the first.
CREATE VIRTUAL TABLE agent_names USING fts5(
  name, words, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0,
  prefix = '1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16'
);
--> statement-breakpoint
CREATE TRIGGER agent_names_inserted AFTER INSERT ON agents
WHEN NEW.name IS NOT NULL AND NEW.hidden_text_hash IS NULL
BEGIN
  INSERT INTO agent_names (rowid, name, words) VALUES (NEW.ordinal, NEW.name, NEW.name_words);
END;
--> statement-breakpoint
CREATE TRIGGER agent_names_changed AFTER UPDATE OF name, hidden_text_hash ON agents
WHEN OLD.name IS NOT NEW.name OR OLD.hidden_text_hash IS NOT NEW.hidden_text_hash
BEGIN
  DELETE FROM agent_names WHERE rowid = NEW.ordinal;
  INSERT INTO agent_names (rowid, name, words)
    SELECT NEW.ordinal, NEW.name, NEW.name_words
    WHERE NEW.name IS NOT NULL AND NEW.hidden_text_hash IS NULL;
END;
