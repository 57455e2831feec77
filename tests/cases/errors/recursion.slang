// Shaders have no stack.
RWStructuredBuffer<int> result;
int odd(int n) { return n == 0 ? 0 : even(n - 1); } //! error recursive
int even(int n) { return n == 0 ? 1 : odd(n - 1); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { result[0] = even(result[0]); }
