// Adds to one address are summed in a register. A lone thread has no lanes to sum across.
StructuredBuffer<float> terms;
RWStructuredBuffer<Atomic<float>> sums;

[numthreads(1, 1, 1)]
void main()
{
    for (int i = 0; i < 1000; i++)
        sums[0].add(terms[i]);
    sums[0].add(1);
}

/* Pass: atomic merging
Before {
  %0: structured_buffer<f32, rw, dim1> = load @sums
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: structured_buffer<f32, dim1> = load @terms
  %4: &uniform [f32; 0] = contents %3
  %5: i32 = loop 0 (%6: i32) {
    %7: u32 = convert %6
    %8: &uniform f32 = access %4, %7
    %9: f32 = load %8
    %10: f32 = atomic_add %2, %9
    %11: i32 = add %6, 1
    %12: bool = lt %11, 1000
    yield %12, %11
  }
  %13: f32 = atomic_add %2, 1.0
}
After {
  %0: structured_buffer<f32, dim1> = load @terms
  %1: &uniform [f32; 0] = contents %0
  %2: i32, %3: f32 = loop 0, 0.0 (%4: i32, %5: f32) {
    %6: i32 = add %4, 1
    %7: bool = lt %6, 1000
    %8: u32 = convert %4
    %9: &uniform f32 = access %1, %8
    %10: f32 = load %9
    %11: f32 = add %5, %10
    yield %7, %6, %11
  }
  %12: structured_buffer<f32, rw, dim1> = load @sums
  %13: &storage [f32; 0] = contents %12
  %14: &storage f32 = access %13, 0u
  %15: f32 = add %3, 1.0
  %16: f32 = atomic_add %14, %15
}
*/
