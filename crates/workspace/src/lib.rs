//! Files confined to a folder: reading, searching, exact edits and the repo map.
