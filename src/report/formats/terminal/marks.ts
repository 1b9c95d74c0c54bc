import type { Outcome } from '../../../shared/model/results.js';
import type { Paint } from './screen.js';

export const MARKS: Record<Outcome, { word: string; dot: string; sign: string; colour: keyof Paint }> = {
  pass: { word: 'PASS', dot: '.', sign: '✓', colour: 'green' },
  fail: { word: 'FAIL', dot: 'F', sign: '✖', colour: 'red' },
  skip: { word: 'SKIP', dot: 's', sign: '∅', colour: 'yellow' },
  unfinished: { word: 'LOST', dot: '?', sign: '?', colour: 'red' },
};
