// These tie a value to the place in memory where its derivative is.

[Differentiable] __intrinsic_op(diff_in) T __diffIn<T>(T value, __ref T derivative);
[Differentiable] __intrinsic_op(diff_out) void __diffOut<T>(T value, __ref T derivative);
[Differentiable] __intrinsic_op(diff_store) void __diffStore<T>(__ref T place, T value);
[Differentiable] __intrinsic_op(with_gradients) void __withGradients<Values, T>(Values values, RWStructuredBuffer<T> gradients, bool readsAreConstants = false);
[Differentiable] __intrinsic_op(add_atomically) void __addAtomically<T>(__ref T place, T value);
