CREATE TABLE accounts (
  subscription_id text PRIMARY KEY,
  organization_id text NOT NULL,
  plan text,
  paid boolean NOT NULL,
  version bigint NOT NULL
);
