"""Rules that serve any statement: arithmetic, examples, citing a lemma and contradicting one."""
