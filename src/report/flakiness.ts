import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FlakinessReport } from '@flakiness/flakiness-report';
import { ReportUtils, uploadReport } from '@flakiness/sdk';
import type { Report } from '../shared/model/report.js';
import { makeFolders } from '../shared/system/files.js';
import { writeFileAtomically } from '../shared/system/output-file.js';
import { fetchViaProxy } from '../shared/system/proxy.js';
import { messageOf } from '../shared/util/errors.js';
import { firstLine } from '../shared/util/text.js';
import type { Destination } from './destination.js';
import { flakinessReport } from './formats/flakiness.js';
import { readAccess } from './github/context.js';

/** The SDK has no deadline of its own. */
const UPLOAD_SECONDS = 60;

export function writeFlakiness(dir: string, report: Report, { warn }: Destination): void {
  if (!report.head) warn('there is no commit, so the Flakiness report has a commit id of zeros');
  writeFileAtomically(path.join(dir, 'report.json'), JSON.stringify(convert(report)));
  makeFolders(path.join(dir, 'attachments'));
}

/** Whatever goes wrong is a warning. */
export async function uploadFlakiness(report: Report, { terminal, lifetime, warn }: Destination): Promise<void> {
  try {
    if (!report.head) throw new Error('there is no commit to file it under');
    // The SDK calls the global fetch, and takes no other.
    globalThis.fetch = fetchViaProxy;
    const quiet = (): void => {};
    const upload = uploadReport(convert(report), [], { logger: { log: quiet, warn: quiet, error: quiet } });
    const result = await Promise.race([upload, sleep(UPLOAD_SECONDS * 1000, null, { signal: lifetime.signal })]);
    if (result === null) throw new Error(`there was no answer in ${UPLOAD_SECONDS} seconds`);
    if (result.status !== 'success') throw new Error(result.status === 'skipped' ? result.reason : result.error);
    terminal.note(`uploaded to ${result.reportUrl}`);
  } catch (error) {
    warn(`the Flakiness report was not uploaded: ${firstLine(messageOf(error))}`);
  }
}

function convert(report: Report): FlakinessReport.Report {
  return flakinessReport(report, {
    environment: describeEnvironment(report.label ?? 'go'),
    url: readAccess(process.env).runUrl ?? undefined,
    flakinessProject: process.env.FLAKINESS_PROJECT || undefined,
  }) as FlakinessReport.Report;
}

/** The service keeps one history for each environment, so each job of a matrix needs its own. */
function describeEnvironment(name: string): FlakinessReport.Environment {
  try {
    return ReportUtils.createEnvironment({ name });
  } catch {
    // The SDK throws on a system without /etc/os-release.
    return { name, systemData: { osName: os.platform(), osVersion: os.release(), osArch: os.machine() } };
  }
}
