-- From format 2, in which each language had its own aspects and themes, to format 3. upgrades.py does the rest.

ALTER TABLE models RENAME lang TO lineage;
ALTER TABLE aspects RENAME lang TO lineage;
ALTER TABLE themes RENAME lang TO lineage;
ALTER TABLE rises RENAME lang TO lineage;
ALTER TABLE aspects ADD COLUMN own_id VARCHAR;
ALTER TABLE themes ADD COLUMN own_id VARCHAR;
ALTER TABLE unchecked DROP COLUMN lang;
UPDATE aspects SET own_id = id;
UPDATE themes SET own_id = id;
DELETE FROM lexicons WHERE lang NOT IN (SELECT lineage FROM models WHERE place = 0);
