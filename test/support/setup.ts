import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20260101) });

// Node reads these certificates at every start, which can triple its cost. Only the tests that install need them.
process.env.CERTIFICATES_FOR_NPM ??= process.env.NODE_EXTRA_CA_CERTS ?? '';
delete process.env.NODE_EXTRA_CA_CERTS;

// Go's compiler and linker live for a moment here, and would spend a fifth of it collecting garbage.
Object.assign(process.env, { GOGC: 'off', GOMEMLIMIT: '512MiB' });
