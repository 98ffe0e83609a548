-- From format 1, which had no themes, to format 2. schema.sql explains the columns.

ALTER TABLE opinions ADD COLUMN found_theme INTEGER;
ALTER TABLE opinions ADD COLUMN theme INTEGER;
ALTER TABLE opinions ADD COLUMN theme_stars_lost DOUBLE;
CREATE TABLE themes (
    code INTEGER, lang VARCHAR, id VARCHAR, name VARCHAR, aspect INTEGER, polarity VARCHAR, heir INTEGER, hidden BOOLEAN
);
CREATE TABLE model_themes (model VARCHAR, is_described BOOLEAN, codes BLOB);
CREATE TABLE theme_mentions (number INTEGER, theme INTEGER, stars_lost DOUBLE);
