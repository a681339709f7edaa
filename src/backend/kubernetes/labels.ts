export const BATCH_LABEL: string = "forestall.dev/batch";
/** Shared by the copies of one job, which keep away from each other. */
export const COPY_LABEL: string = "forestall.dev/copy-of";
export const NAME_ANNOTATION: string = "forestall.dev/name";
export const QUEUE_LABEL: string = "kueue.x-k8s.io/queue-name";
export const JOB_LABEL: string = "batch.kubernetes.io/job-name";
export const INDEX_ANNOTATION: string = "batch.kubernetes.io/job-completion-index";
