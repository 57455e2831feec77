// The tangent of x sin x is (sin x + x cos x) dx.
RWStructuredBuffer<float> data;

[Differentiable]
float f(float x) { return x * sin(x); }

[numthreads(1, 1, 1)]
void main() { data[0] = fwd_diff(f)(diffPair(data[1], data[2])).d; }

/* Pass: differentiate
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: f32 = forward {
    %7: f32 = with_tangent %3, 0.0
    %8: f32 = with_tangent #4294967296 %7, %5
    %9: f32 = sin %8
    %10: f32 = mul %8, %9
    %11: f32 = tangent_of %10
    yield %11
  }
  %12: &storage f32 = access %1, 0u
  store %12, %6
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 1u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 2u
  %5: f32 = load %4
  %6: &storage f32 = access %1, 0u
  %7: f32 = sin %3
  %8: f32 = scale %5, %7
  %9: f32 = cos %3
  %10: f32 = scale %5, %9
  %11: f32 = scale %10, %3
  %12: f32 = add %8, %11
  store %6, %12
}
*/
