import java.io.FileReader;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints the least seconds that J48 takes on an ARFF file, once warm, and the tree's size. */
public class TimeJ48 {
    public static void main(String[] arguments) throws Exception {
        Instances data = new Instances(new FileReader(arguments[0]));
        data.setClassIndex(data.numAttributes() - 1);
        J48 tree = new J48();
        long best = Long.MAX_VALUE, end = System.nanoTime() + 3_000_000_000L;
        for (int run = 0; run < 2 || System.nanoTime() < end; run++) {
            long start = System.nanoTime();
            tree.buildClassifier(data);
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / 1e9 + " " + tree.measureTreeSize());
    }
}
