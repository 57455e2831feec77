static int counted = 10;
int next() { return ++counted; }
