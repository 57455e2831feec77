// A loop that only adds up independent terms is swept in its own order, and stores nothing.
StructuredBuffer<float> weights;
RWStructuredBuffer<Atomic<float>> gradients;

[BackwardDerivative(weightBackward)]
float weight(int at) { return weights[at]; }

void weightBackward(int at, float d) { gradients[at].add(d); }

[Differentiable]
float f(int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += exp(weight(i));
    return sum;
}

[numthreads(1, 1, 1)]
void main() { bwd_diff(f)(1000, 1.0); }

/* Pass: differentiate
Before {
  %0: &local f32 = var
  store %0, 1.0
  reverse false {
    %1: structured_buffer<f32, dim1> = load @weights
    %2: &uniform [f32; 0] = contents %1
    %3: i32, %4: f32 = loop 0, 0.0 (%5: i32, %6: f32) {
      %7: &local f32 = var
      store %7, 0.0
      backward_rule {
        %8: f32 = load %7
        %9: structured_buffer<f32, rw, dim1> = load @gradients
        %10: &storage [f32; 0] = contents %9
        %11: u32 = convert %5
        %12: &storage f32 = access %10, %11
        %13: f32 = atomic_add %12, %8
      }
      %14: u32 = convert %5
      %15: &uniform f32 = access %2, %14
      %16: f32 = load %15
      %17: f32 = with_tangent %16, 0.0
      %18: f32 = diff_in %17, %7
      %19: i32 = add %5, 1
      %20: bool = lt %19, 1000
      %21: f32 = exp %18
      %22: f32 = add %6, %21
      yield %20, %19, %22
    }
    diff_out %4, %0
  }
}
After {
  %0: &local f32 = var
  store %0, 1.0
  %1: f32 = load %0
  store %0, 0.0
  %2: structured_buffer<f32, rw, dim1> = load @gradients
  %3: &storage [f32; 0] = contents %2
  %4: structured_buffer<f32, dim1> = load @weights
  %5: &uniform [f32; 0] = contents %4
  %6: i32, %7: bool = loop 0, false (%8: i32, %9: bool) {
    %10: u32 = convert %8
    %11: &storage f32 = access %3, %10
    %12: &uniform f32 = access %5, %10
    %13: f32 = load %12
    %14: f32 = exp %13
    %15: f32 = scale %1, %14
    %16: f32 = select %9, nan, %15
    %17: f32 = atomic_add %11, %16
    %18: i32 = add %8, 1
    %19: bool = lt %18, 1000
    yield %19, %18, %9
  }
}
*/
