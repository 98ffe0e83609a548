-- A change here is a new FORMAT in database.py, with an upgrade-N.sql.
-- Polarities are 1, 0 and -1. Offsets count code points.

-- The format, the languages, the consumer's positions and a few counters, each as JSON.
CREATE TABLE notes (name VARCHAR, value VARCHAR);

-- A review's highest revision. Its number joins the other tables, and changes when its text or its meta does.
CREATE TABLE reviews (
    number INTEGER,
    id VARCHAR,
    content UBIGINT,      -- a hash of the text and the meta
    arrival BIGINT,       -- the revision: this timestamp, which is -1 for a review from a file,
    "partition" INTEGER,  -- this partition
    "offset" BIGINT,      -- and this offset
    lang VARCHAR,
    model VARCHAR,        -- null if its language was not switched on
    item VARCHAR,         -- '' for none
    time TIMESTAMP,       -- on the writer's own clock
    rating DOUBLE,
    is_corrected BOOLEAN, -- whether a correction applies to it
    balance INTEGER,      -- its positive opinions less its negative ones; null if it has none
    key UBIGINT,          -- a hash of the id, which is quicker to scan
    month SMALLINT        -- 12 * year + month - 1
);
CREATE TABLE texts (number INTEGER PRIMARY KEY, text VARCHAR, meta VARCHAR);

CREATE TABLE opinions (
    number INTEGER,
    place INTEGER,
    start INTEGER,           -- of its sentence
    "end" INTEGER,
    target_start INTEGER,
    target_end INTEGER,
    cues INTEGER[],          -- three numbers each: start, end, negated
    confidence DOUBLE,
    found_aspect INTEGER,    -- the model's answer, before merges; null where only a correction has an opinion
    found_polarity TINYINT,
    aspect INTEGER,          -- the same, corrected
    polarity TINYINT,        -- null for "not an opinion"
    correction VARCHAR,
    found_theme INTEGER,     -- the model's answer, before merges
    theme INTEGER,           -- the same, but null once a correction has changed the aspect or the polarity
    theme_stars_lost DOUBLE  -- with a theme: its share of the review's stars short of five
);

CREATE TABLE deletions (id VARCHAR, arrival BIGINT, "partition" INTEGER, "offset" BIGINT, key UBIGINT);
CREATE TABLE corrections (id VARCHAR, review VARCHAR, body VARCHAR);

-- The serving model, and then the last of each former lineage: those from when each language had its own.
CREATE TABLE models (place INTEGER, lineage VARCHAR, info VARCHAR);
CREATE TABLE lexicons (lang VARCHAR, aspect VARCHAR, words VARCHAR);
-- Every aspect that a model or an event has named, as the serving model sees it.
CREATE TABLE aspects (
    code INTEGER,
    lineage VARCHAR,
    id VARCHAR,     -- in answers. A former lineage's has the shared id that means the same, or else one such as ru:a13
    name VARCHAR,
    title VARCHAR,  -- the name, made unique
    heir INTEGER,   -- the code that it counts under, after merges
    hidden BOOLEAN,
    own_id VARCHAR  -- in its lineage's events
);

-- Every theme, in the same way.
CREATE TABLE themes (
    code INTEGER,
    lineage VARCHAR,
    id VARCHAR,
    name VARCHAR,
    aspect INTEGER,  -- before merges
    polarity VARCHAR,
    heir INTEGER,
    hidden BOOLEAN,
    own_id VARCHAR
);
-- The themes that each model could find, as a bit for each code: a row from its description, and one from its events.
CREATE TABLE model_themes (model VARCHAR, is_described BOOLEAN, codes BLOB);

-- The next five tables are indexes: each follows from those above.

-- A review's one verdict on an aspect, after merges.
CREATE TABLE mentions (number INTEGER, aspect INTEGER, polarity TINYINT, stars_lost DOUBLE);
-- A review has a theme once, after merges.
CREATE TABLE theme_mentions (number INTEGER, theme INTEGER, stars_lost DOUBLE);
-- The values in meta. `key` is a hash of the name and the value.
CREATE TABLE cells (number INTEGER, name VARCHAR, value VARCHAR, key UBIGINT);
-- The reviews that have a word. Each batch adds to new_postings, which is merged into postings when it is long.
CREATE TABLE postings (word VARCHAR, numbers INTEGER[]);
CREATE TABLE new_postings (word VARCHAR, numbers INTEGER[]);

-- The items to check for alerts, each with the change that touched it, and the alerts that are open.
-- A theme's alert has a null item here, and `lineage` is that of an alert's ids.
CREATE TABLE unchecked (item VARCHAR, change BIGINT);
CREATE TABLE rises (lineage VARCHAR, item VARCHAR, body VARCHAR);
