-- A section of a note. A note's sections tile it.
-- test: unique note_id, start_char
select note_id, section, start_char, end_char
from raw_sections
