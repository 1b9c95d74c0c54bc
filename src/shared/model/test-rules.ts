export interface Quarantine {
  /** Its last day, as in 2027-02-01, in UTC. */
  until: string;
  owner: string;
  reason?: string;
  /** A regex that each complaint of the failure must meet. */
  match?: string;
}

/** An item of the configuration's `tests`. The first rule that matches a test and sets a value gives it. */
export interface TestRule {
  /** A package pattern; null is every package. */
  package: string | null;
  /** With its subtests; null is every test. */
  test: string | null;
  reruns?: number;
  /** Seconds. */
  delay?: number;
  quarantine?: Quarantine;
  /** The file and line. */
  origin: string;
}
