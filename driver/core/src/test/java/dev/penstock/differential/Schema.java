package dev.penstock.differential;

import java.util.List;

/** What the programs run on. Each statement yields one text, so that outcomes can be compared. */
final class Schema {
  /** The ledger has no key, so that a write which ran twice stays there to be found. */
  static final String CREATE =
      """
      create table ledger (id int, shared boolean default current_setting('lock_timeout') <> '0');
      create table counter (id int primary key, n int);
      insert into counter values (0, 0), (1, 0);
      create table notice as select 'posted' as text;
      create table claim (id int unique deferrable initially deferred);
      create table watched (id int);
      create sequence numbers;

      -- These two are declared stable so that they share connections.
      create function nap(millis int) returns int stable language plpgsql as
        'begin if millis > 0 then perform pg_sleep(millis / 1000.0); end if; return millis; end';
      create function quit(really boolean) returns boolean stable language plpgsql as
        'begin if really then perform pg_terminate_backend(pg_backend_pid()), pg_sleep(600); end if;
        return really; end';

      create function record(id int) returns int language sql as
        'insert into ledger values (id) returning id';
      create view recording as select id, record(id) from generate_series(0, 999) id;

      create function litter(id int) returns int language plpgsql as $$
      begin
        perform set_config('app.tenant', 'litter', false), pg_advisory_lock_shared(id), nextval('numbers');
        create temporary table scratch ();
        perform set_config('role', 'pg_monitor', false);
        return id;
      end $$;
      create function litter() returns trigger language plpgsql as
        'begin perform litter(new.id); return null; end';
      create trigger litter after insert on watched for each row execute function litter();

      create function session_state() returns text stable language plpgsql as $$
      declare
        last bigint;
      begin
        begin last := lastval(); exception when object_not_in_prerequisite_state then end;
        return concat_ws(' ', nullif(current_setting('app.tenant', true), ''),
          nullif(current_user, session_user), to_regclass('pg_temp.scratch'), last,
          (select 'locked' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid() limit 1));
      end $$
      """;

  static final String CONTENTS =
      """
      select 'ledger ' || id from ledger where id > 0
      union all select 'watched ' || id from watched
      union all select 'claim ' || id from claim where id > 0
      union all select 'counter ' || id || ' at ' || n from counter
      order by 1
      """;

  static final String DIVIDE = "select (1000 / $1::int)::text";
  static final String READ_SLOWLY = "select nap($1)::text";
  static final String WRITE = "insert into ledger select $1 where nap($2) >= 0 returning id::text";
  static final String WRITE_IN_VIEW =
      "select (record + nap($2))::text from recording where id = $1 offset 0";
  static final String WRITE_IN_FUNCTION = "select record($1)::text";
  static final String COUNT = "update counter set n = n + $2 where id = $1 returning id::text";
  static final String READ_NOTICE = "select text from notice";
  static final String CLAIM = "insert into claim values (nullif($1, 0)) returning 'claimed'";
  static final String QUIT = "select quit($1)::text";
  static final String LITTER = "select litter($1)::text";
  static final String LITTER_IN_TRIGGER = "insert into watched values ($1) returning id::text";
  static final String READ_STATE = "select $1::int || ':' || session_state()";

  /** A quick and harmless run of each text that may share a connection. */
  static final List<Step> WARM_UP =
      List.of(
          Step.of(DIVIDE, 1),
          Step.of(READ_SLOWLY, 0),
          Step.of(WRITE, 0, 0),
          Step.of(WRITE_IN_VIEW, 0, 0),
          Step.of(COUNT, 0, 0),
          Step.of(READ_NOTICE),
          Step.of(CLAIM, 0),
          Step.of(QUIT, false),
          Step.of(READ_STATE, 0));

  private Schema() {}
}
