create table purchase (
  id bigserial primary key,
  buyer text,
  tenant text not null default current_setting('app.tenant'));
create table line (purchase bigint references purchase, item text check (item <> 'unknown'));
create table audit (note text);

alter table purchase enable row level security, force row level security;
create policy own on purchase using (tenant = current_setting('app.tenant'));
