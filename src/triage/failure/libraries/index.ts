import type { Library } from '../complaint.js';
import { ginkgo } from './ginkgo.js';
import { goCmp } from './go-cmp.js';
import { gocheck } from './gocheck.js';
import { goconvey } from './goconvey.js';
import { godog } from './godog.js';
import { goleak } from './goleak.js';
import { gomega } from './gomega.js';
import { gomock } from './gomock.js';
import { gotestTools } from './gotest-tools.js';
import { loggers } from './loggers.js';
import { quicktest } from './quicktest.js';
import { rapid } from './rapid.js';
import { testify } from './testify.js';
import { testing } from './testing.js';
import { testscript } from './testscript.js';

/** The first that knows an entry reads it, so one that can quote another comes before it. */
export const LIBRARIES: readonly Library[] = [
  testing,
  ginkgo,
  gocheck,
  goconvey,
  godog,
  rapid,
  testscript,
  testify,
  quicktest,
  gotestTools,
  gomega,
  gomock,
  goleak,
  goCmp,
  loggers,
];
