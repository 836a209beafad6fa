//! What the guest can reach.

use wit_component::DecodedWasm;

use crate::support::TestRepo;

#[test]
fn the_guest_imports_only_these_functions() {
    let repo = TestRepo::new();
    repo.says("audit guest --out guest");
    let component = std::fs::read(repo.root.join("guest/doberman-guest.wasm")).unwrap();
    let DecodedWasm::Component(resolve, world) = wit_component::decode(&component).unwrap() else {
        panic!("the guest is not a component");
    };
    let mut functions = Vec::new();
    for key in resolve.worlds[world].imports.keys() {
        // Anything but an interface, such as a bare function, is unexpected.
        let name = resolve.name_world_key(key);
        let (_, interface) =
            resolve.interfaces.iter().find(|(id, _)| resolve.id_of(*id) == Some(name.clone())).unwrap();
        assert!(name.starts_with("doberman:engine/"), "{name}");
        functions.extend(interface.functions.keys().map(|function| format!("{name}#{function}")));
    }
    functions.sort();
    assert_eq!(
        functions,
        [
            "doberman:engine/fingerprints@0.1.0#fingerprint",
            "doberman:engine/paths@0.1.0#behind-links",
            "doberman:engine/paths@0.1.0#count-files",
            "doberman:engine/paths@0.1.0#look-up",
            "doberman:engine/scripts@0.1.0#latest",
            "doberman:engine/scripts@0.1.0#read",
            "doberman:engine/work@0.1.0#added-lines",
            "doberman:engine/work@0.1.0#current-branch",
            "doberman:engine/work@0.1.0#is-same-project",
            "doberman:engine/work@0.1.0#list-folder",
            "doberman:engine/work@0.1.0#lone-commits",
            "doberman:engine/work@0.1.0#lone-stashed-files",
            "doberman:engine/work@0.1.0#staged",
            "doberman:engine/work@0.1.0#status-of",
            "doberman:engine/work@0.1.0#survey",
        ]
    );
}
