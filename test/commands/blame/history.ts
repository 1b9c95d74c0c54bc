import fs from 'node:fs';

export const values = (tax, fee = 1, remark = '') => ({
  'a/a.go': `package a\n\nconst Tax, Fee = ${tax}, ${fee} // ${remark}\n`,
});
export const CHECKS = {
  TestTax: 'probe.Run("tax"); if Tax != 20 { t.Fatalf("got %d at %v", Tax, time.Now()) }',
  TestFee: 'if Fee != 1 { panic("no fee") }',
};

export async function blame(repo, args, options) {
  const file = `${repo.out}/blame.json`;
  const result = await repo.run(['blame', '--blame-budget=1h', `--report=${file}`, ...args], options);
  return { ...result, culprits: fs.existsSync(file) ? JSON.parse(repo.read(file)).culprits : result.all };
}
