"""Shows a warehouse as if it held only some facilities. Every page that is served reads its data through this."""

from collections.abc import Collection

import duckdb

from chartsift.store.warehouse import BUILT_IN, prefer_built_in

_ABOUT_MODELS = ("tasks", "model_versions", "metrics")  # they name no resident, note or facility
_SHOWN = "(from shown_facilities)"
_OF_NOTES = "note_id in (select note_id from temp.attributions)"
_FILES = "(select source_file from {notes} where source_file is not null)"
_FILTERS = {
    "notes": _OF_NOTES,  # its own `facility` is empty where only the roster gives one
    "fact_accuracy": f"list_has_all((select list(facility) from {_SHOWN}), facilities)",
    # A file that was refused whole could be anyone's.
    "rejected": f"source_file in {_FILES.format(notes='temp.notes')} or source_file not in {_FILES}",
}
_COLUMNS = f"""select
        table_name, arg_max(columns, schema_name = '{BUILT_IN}'), arg_max(schema_name, schema_name = '{BUILT_IN}')
    from (
        select schema_name, table_name, list(column_name) as columns from duckdb_columns()
        where database_name = current_database() and schema_name in ('main', '{BUILT_IN}') group by all
    )
    group by table_name order by table_name != 'attributions', table_name != 'notes', table_name"""


def show_only(db: duckdb.DuckDBPyConnection, facilities: Collection[str], is_confidential: bool) -> None:
    """Hide each table behind a view of the facilities' own rows. A table that cannot say whose a row is has none.

    A second call can narrow the facilities, and never widen them. With `is_confidential`, the names of files and the
    numbers of their rows are hidden too, since they may tell of other facilities.
    """
    if db.execute("from duckdb_tables() where temporary and table_name = 'shown_facilities'").fetchall():
        db.execute("delete from shown_facilities where not list_contains(?::text[], facility)", [list(facilities)])
        return
    prefer_built_in(db)
    db.execute("create temp table shown_facilities as select unnest(?::text[]) as facility", [list(facilities)])
    tables = db.execute(_COLUMNS).fetchall()
    whole = {name: f'warehouse.{schema}."{name}"' for name, _, schema in tables}
    views = []
    for name, columns, _ in (table for table in tables if table[0] not in _ABOUT_MODELS):
        by_column = f"facility in {_SHOWN}" if "facility" in columns else _OF_NOTES if "note_id" in columns else "false"
        kept = _FILTERS.get(name, by_column).format(notes=whole["notes"])
        if name == "fact_accuracy" and not is_confidential:  # its scores pool the facilities
            continue
        blanked = "distinct null::text as source_file, null::bigint as row_number, null::text as reason"
        shown = blanked if name == "rejected" and is_confidential else "*"
        views.append(f'create temp view "{name}" as select {shown} from {whole[name]} where {kept}')
    db.execute(";".join(views))
