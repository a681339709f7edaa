import { userInfo } from "node:os";

/** Where a batch was written. */
export interface Origin {
  /** The file as the user named it, for messages. */
  readonly name: string;
  /** The absolute path of the folder that its commands run in. */
  readonly folder: string;
}

/** Who the jobs belong to, as a cluster's history would name them. */
export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return "";
  }
}
